package dev.roundtrip.git;

/**
 * The limits that keep one repository from filling the heap or the disk. Sizes are in bytes.
 *
 * @param listing everything but the pack that a server sends in one exchange, which is mostly its list of refs
 * @param download one pack, as it is sent
 * @param unpacked the sum of a pack's objects that are not deltas, after decompression
 * @param objects the number of objects in one pack
 * @param object one object of a pack, which is streamed to disk
 * @param inMemory a file that is read, or an object that is rebuilt from a delta
 */
public record GitLimits(long listing, long download, long unpacked, int objects, int object, int inMemory) {
    public static final GitLimits DEFAULT =
            new GitLimits(16 << 20, 512 << 20, 2048L << 20, 500_000, 100 << 20, 32 << 20);

    /** For a command that reads a branch's history from a server without shallow fetches. The heap limits the count. */
    public GitLimits forWholeHistory() {
        int fitting = Math.clamp(Runtime.getRuntime().maxMemory() / 400, objects, Integer.MAX_VALUE);
        return new GitLimits(listing, Long.MAX_VALUE, Long.MAX_VALUE, fitting, object, inMemory);
    }

    public static String size(long bytes) {
        return bytes >= 1 << 20 ? (bytes >> 20) + " MiB" : (bytes >> 10) + " KiB";
    }
}

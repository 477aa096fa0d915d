package dev.roundtrip.writeback.push;

/**
 * Limits on one branch's use of memory and disk.
 *
 * @param queuedCommits how many commits may wait while pushes fail
 * @param queuedBytes their total compressed size
 * @param commitsPerCompaction how many commits are made or fetched before the local copy is repacked
 */
public record WriterLimits(int queuedCommits, long queuedBytes, int commitsPerCompaction) {
    public static final WriterLimits DEFAULT = new WriterLimits(5000, 64L << 20, 500);
}

package dev.roundtrip.writeback.push;

/**
 * What keeps one branch's use of memory and disk bounded.
 *
 * @param queuedCommits how many may wait while pushes fail
 * @param queuedBytes how much those may hold, deflated
 * @param commitsPerCompaction how many are made or fetched before the local copy is packed
 */
public record WriterLimits(int queuedCommits, long queuedBytes, int commitsPerCompaction) {
    public static final WriterLimits DEFAULT = new WriterLimits(5000, 64L << 20, 500);
}

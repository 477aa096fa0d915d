package dev.roundtrip.controller.server;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import javax.management.NotificationEmitter;

/**
 * Keeps the heap near what is in use. Left alone, JDK 25's serial collector grows the old generation up to the heap's limit
 * before it first collects there, so a controller with a high limit, or none, would hold gigabytes of garbage.
 */
public final class HeapTrimmer {
    private static final long LEAST_SLACK = 12 << 20;

    private final MemoryPoolMXBean old;

    private HeapTrimmer(MemoryPoolMXBean old) {
        this.old = old;
    }

    /** Does nothing under another collector. */
    public static void start() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Tenured Gen")) {
                HeapTrimmer keeper = new HeapTrimmer(pool);
                ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                        .addNotificationListener((_, _) -> keeper.collect(), null, null);
                keeper.setThreshold();
            }
        }
    }

    private void collect() {
        System.gc();
        setThreshold();
    }

    /** A collection costs time in proportion to what survives it, so the slack grows likewise. */
    private void setThreshold() {
        long used = old.getUsage().getUsed();
        old.setUsageThreshold(Math.min(old.getUsage().getMax(), used + Math.max(LEAST_SLACK, used / 2)));
    }
}

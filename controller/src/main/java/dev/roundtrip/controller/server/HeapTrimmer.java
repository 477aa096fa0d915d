package dev.roundtrip.controller.server;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import javax.management.NotificationEmitter;

/**
 * Keeps the heap close to the live data. JDK 25's serial collector grows the old generation to the heap's limit before
 * it first collects there, so a controller with a high limit, or none, would otherwise hold gigabytes of garbage.
 */
public final class HeapTrimmer {
    private static final long MIN_GARBAGE = 12 << 20;

    private HeapTrimmer() {}

    /** Does nothing under another collector. */
    public static void start() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Tenured Gen")) {
                ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                        .addNotificationListener((_, _) -> collect(pool), null, null);
                setThreshold(pool);
            }
        }
    }

    private static void collect(MemoryPoolMXBean old) {
        System.gc();
        setThreshold(old);
    }

    /** A collection takes time in proportion to the live data, so a larger heap is allowed more garbage. */
    private static void setThreshold(MemoryPoolMXBean old) {
        long used = old.getUsage().getUsed();
        old.setUsageThreshold(Math.min(old.getUsage().getMax(), used + Math.max(MIN_GARBAGE, used / 2)));
    }
}

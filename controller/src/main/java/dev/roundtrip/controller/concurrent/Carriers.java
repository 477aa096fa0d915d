package dev.roundtrip.controller.concurrent;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.management.VirtualThreadSchedulerMXBean;

/**
 * Adds carrier threads for as long as no virtual thread gets its turn. JDK 25 lets a virtual thread keep its carrier while
 * it computes, and while it waits in or for a class's initialiser. With a carrier per core, a few of those stop every loop,
 * and for good if what they wait for is a lock whose holder needs a carrier too.
 */
public final class Carriers implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMillis(500);

    /** The scheduler's own limit. */
    private static final int MOST = 256;

    /** The scheduler starts a carrier only for a task that finds its queue empty, or fills it. */
    private static final int BURST = 1024;

    private final VirtualThreadSchedulerMXBean scheduler =
            ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    private final int usual = scheduler.getParallelism();
    private final AtomicBoolean served = new AtomicBoolean(true);
    private boolean closed;

    private Carriers() {}

    public static Carriers watch() {
        Carriers carriers = new Carriers();
        carriers.look();
        return carriers;
    }

    private synchronized void look() {
        if (closed) {
            return;
        }
        boolean stalled = !served.getAndSet(false);
        scheduler.setParallelism(stalled ? Math.max(usual, Math.min(MOST, 2 * scheduler.getParallelism())) : usual);
        for (int i = 0; i < (stalled ? BURST : 1); i++) {
            Thread.startVirtualThread(() -> served.set(true));
        }
        Scheduler.system().schedule(PATIENCE, this::look);
    }

    @Override
    public synchronized void close() {
        closed = true;
        scheduler.setParallelism(usual);
    }
}

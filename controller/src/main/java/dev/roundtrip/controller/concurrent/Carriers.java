package dev.roundtrip.controller.concurrent;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.management.VirtualThreadSchedulerMXBean;

/**
 * Adds carrier threads while no virtual thread gets to run. In JDK 25, a virtual thread keeps its carrier while it
 * computes, and while it waits in or for a class initialiser. With one carrier per core, a few such threads stop every
 * loop. If they wait for a lock whose holder needs a carrier too, that is a deadlock.
 */
public final class Carriers implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);

    /** The scheduler's own limit. */
    private static final int MAX_CARRIERS = 256;

    /** The scheduler starts a carrier only for a task that finds its queue empty, or fills it. */
    private static final int BURST = 1024;

    private final VirtualThreadSchedulerMXBean scheduler =
            ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    private final int initial = scheduler.getParallelism();
    private final AtomicBoolean probeRan = new AtomicBoolean(true);
    private boolean closed;

    private Carriers() {}

    public static Carriers watch() {
        Carriers carriers = new Carriers();
        carriers.check();
        return carriers;
    }

    private synchronized void check() {
        if (closed) {
            return;
        }
        boolean stalled = !probeRan.getAndSet(false);
        int doubled = Math.min(MAX_CARRIERS, 2 * scheduler.getParallelism());
        scheduler.setParallelism(stalled ? Math.max(initial, doubled) : initial);
        for (int i = 0; i < (stalled ? BURST : 1); i++) {
            Thread.startVirtualThread(() -> probeRan.set(true));
        }
        Scheduler.system().schedule(CHECK_INTERVAL, this::check);
    }

    @Override
    public synchronized void close() {
        closed = true;
        scheduler.setParallelism(initial);
    }
}

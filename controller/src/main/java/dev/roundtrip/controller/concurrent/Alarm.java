package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Ends an untimed wait from a platform thread. A virtual thread must make no timed wait of its own: before JDK 25.0.3, a
 * timeout that races a wake-up can leave it parked for good (bugs.openjdk.org/browse/JDK-8369227).
 */
public final class Alarm {
    private static final ScheduledThreadPoolExecutor CLOCK = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("timers").factory());

    static {
        CLOCK.setRemoveOnCancelPolicy(true);
    }

    private final Future<?> due;

    private Alarm(Future<?> due) {
        this.due = due;
    }

    /** @param ring must not block */
    public static Alarm after(Duration delay, Runnable ring) {
        return new Alarm(CLOCK.schedule(() -> report(ring), TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS));
    }

    public static void sleep(Duration time) throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        after(time, over::countDown);
        over.await();
    }

    /** It may still ring, if it was just about to. */
    public void cancel() {
        due.cancel(false);
    }

    /** The executor would keep a fault in a future that nobody reads. */
    private static void report(Runnable ring) {
        try {
            ring.run();
        } catch (RuntimeException | Error fault) {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, fault);
        }
    }
}

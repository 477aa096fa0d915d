package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CountDownLatch;

/**
 * The clock and the timers. Tests inject one whose time they move by hand.
 *
 * <p>A virtual thread must not make a timed wait of its own: before JDK 25.0.3, a timeout that races with a wake-up can
 * leave it parked forever (bugs.openjdk.org/browse/JDK-8369227). It waits without a timeout instead, and schedules an
 * action that ends the wait.
 */
public interface Scheduler extends InstantSource {
    /** An action that has been scheduled. */
    interface Task {
        /** The action may still run if it was just about to. */
        void cancel();
    }

    static Scheduler system() {
        return SystemScheduler.INSTANCE;
    }

    /** For measuring durations, like {@link System#nanoTime}. */
    long nanoTime();

    /** @param action must not block */
    Task schedule(Duration delay, Runnable action);

    default void sleep(Duration time) throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        schedule(time, over::countDown);
        over.await();
    }
}

package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** A clock that stands still until a test advances it. */
public final class ManualScheduler implements Scheduler {
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private record Due(Instant time, long number, Runnable action) {}

    private final NavigableSet<Due> tasks =
            new TreeSet<>(Comparator.comparing(Due::time).thenComparingLong(Due::number));
    private Instant now = START;
    private long scheduled;

    @Override
    public synchronized Instant instant() {
        return now;
    }

    @Override
    public long nanoTime() {
        return elapsed().toNanos();
    }

    @Override
    public synchronized Task schedule(Duration delay, Runnable action) {
        Due due = new Due(delay.isNegative() ? now : now.plus(delay), scheduled++, action);
        tasks.add(due);
        notifyAll();
        return () -> cancel(due);
    }

    public Duration elapsed() {
        return Duration.between(START, instant());
    }

    /** Runs each action that falls due, at its own time. */
    public void advance(Duration time) {
        advance(time, () -> {});
    }

    /** @param afterEach runs before the time moves on, so that an action's effects can schedule the next one */
    public void advance(Duration time, Runnable afterEach) {
        Instant end = instant().plus(time);
        for (Optional<Due> due = moveTowards(end); due.isPresent(); due = moveTowards(end)) {
            due.get().action().run();
            afterEach.run();
        }
    }

    /** Blocks until another thread has scheduled something. */
    public synchronized void awaitTask() throws InterruptedException {
        while (tasks.isEmpty()) {
            wait();
        }
    }

    private synchronized Optional<Due> moveTowards(Instant end) {
        if (tasks.isEmpty() || tasks.first().time().isAfter(end)) {
            now = end;
            return Optional.empty();
        }
        now = tasks.first().time();
        return Optional.of(tasks.removeFirst());
    }

    private synchronized void cancel(Due due) {
        tasks.remove(due);
    }
}

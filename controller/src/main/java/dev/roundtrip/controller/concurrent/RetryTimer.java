package dev.roundtrip.controller.concurrent;

/** Runs an action on a loop after a delay that grows with each retry. */
public final class RetryTimer {
    private final Mailbox.Timer timer;
    private final Backoff backoff = new Backoff();

    public RetryTimer(Mailbox mailbox, Runnable action) {
        this.timer = mailbox.timer(action);
    }

    public void schedule() {
        timer.set(backoff.next());
    }

    public void scheduleIfIdle() {
        timer.setIfIdle(backoff.next());
    }

    /** Makes the next delay the shortest one again. */
    public void reset() {
        backoff.reset();
    }
}

package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;

/** Makes threads wait for their turn at something that all GitSyncs share, in the order that {@link FairQueue} decides. */
public final class Slots {
    /** With more GitSyncs than this hanging at once, the others wait for one of those requests to time out. */
    private static final int MOST_STALLED_REQUESTS = 200;

    private static final Duration PROMPT_ANSWER = Duration.ofMillis(500);

    private final FairQueue<Slot> shares;
    private final Duration between;
    private boolean alarmSet;

    public Slots(FairQueue.Limits limits) {
        this.shares = new FairQueue<>(limits);
        this.between = limits.patience().dividedBy(2);
    }

    /** @param usual how many are under way at once while the API server answers promptly */
    public static Slots forRequests(int usual) {
        return new Slots(new FairQueue.Limits(usual, usual + MOST_STALLED_REQUESTS, PROMPT_ANSWER));
    }

    /** @throws CancellationException if the thread is interrupted while it waits */
    public Slot take(String owner) {
        Slot slot = new Slot();
        synchronized (this) {
            shares.add(owner, slot);
            dispatch();
        }
        try {
            slot.granted.await();
            return slot;
        } catch (InterruptedException e) {
            slot.close();
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    private synchronized void dispatch() {
        shares.start(System.nanoTime()).forEach(slot -> slot.granted.countDown());
        if (shares.hasWaiting() && !alarmSet) {
            alarmSet = true;
            Scheduler.system().schedule(between, this::ring);
        }
    }

    private synchronized void ring() {
        alarmSet = false;
        dispatch();
    }

    public final class Slot implements AutoCloseable {
        private final CountDownLatch granted = new CountDownLatch(1);

        private Slot() {}

        @Override
        public void close() {
            synchronized (Slots.this) {
                shares.remove(this, System.nanoTime());
                dispatch();
            }
        }
    }
}

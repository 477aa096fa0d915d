package dev.roundtrip.e2e.gitserver;

/** Whether requests are refused or left waiting. */
final class Outage {
    private boolean down;
    private boolean hanging;
    private int waiting;

    synchronized void setDown(boolean down) {
        this.down = down;
    }

    synchronized void setHanging(boolean hanging) {
        this.hanging = hanging;
        notifyAll();
    }

    synchronized int waiting() {
        return waiting;
    }

    /** Waits while requests hang, then says whether this one is served. */
    synchronized boolean admits() throws InterruptedException {
        waiting++;
        try {
            while (hanging) {
                wait();
            }
        } finally {
            waiting--;
        }
        return !down;
    }
}

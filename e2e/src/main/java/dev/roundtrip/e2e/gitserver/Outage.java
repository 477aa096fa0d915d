package dev.roundtrip.e2e.gitserver;

/** Whether requests are turned away or left waiting. */
final class Outage {
    private boolean down;
    private boolean hanging;

    synchronized void setDown(boolean down) {
        this.down = down;
    }

    synchronized void setHanging(boolean hanging) {
        this.hanging = hanging;
        notifyAll();
    }

    /** Waits while requests hang, then says whether this one is served. */
    synchronized boolean admits() throws InterruptedException {
        while (hanging) {
            wait();
        }
        return !down;
    }
}

package dev.roundtrip.controller.server;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Counts the crashes of one GitSync's loop, to delay its restart and to tell when restarting does not help. */
public final class CrashLoopBackoff {
    /** After this many crashes in a row, restarting the loop evidently does not help. */
    private static final int HOPELESS = 5;

    /** A loop that has run for this long resets the count. */
    private static final Duration RECOVERED = Duration.ofSeconds(30);

    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    private int inARow;
    private boolean running;
    private long startedAt;

    /** Returns the pause before the next start. */
    public Duration died(long nanos) {
        inARow = hasRecovered(nanos) ? 1 : inARow + 1;
        running = false;
        return Collections.min(List.of(LONGEST_PAUSE, FIRST_PAUSE.multipliedBy(1L << Math.min(inARow - 1, 10))));
    }

    public void started(long nanos) {
        running = true;
        startedAt = nanos;
    }

    public boolean hasRecovered(long nanos) {
        return running && nanos - startedAt >= RECOVERED.toNanos();
    }

    public boolean isHopeless(long nanos) {
        return inARow >= HOPELESS && !hasRecovered(nanos);
    }
}

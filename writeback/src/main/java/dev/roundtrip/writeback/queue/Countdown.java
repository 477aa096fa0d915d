package dev.roundtrip.writeback.queue;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** A timer that counts as expired until it is started. If the clock is set back, it expires and does not run longer. */
public final class Countdown {
    private final Clock clock;
    private Instant start = Instant.EPOCH;
    private Instant end = Instant.EPOCH;

    public Countdown(Clock clock) {
        this.clock = clock;
    }

    public void start(Duration length) {
        start = clock.instant();
        end = start.plus(length);
    }

    public boolean isOver() {
        return left().isZero();
    }

    public Duration left() {
        Instant now = clock.instant();
        return now.isBefore(start) || now.isAfter(end) ? Duration.ZERO : Duration.between(now, end);
    }
}

package dev.roundtrip.writeback.queue;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** A wait, which is over until it is started. A clock that is set back ends it, where it would otherwise prolong it. */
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

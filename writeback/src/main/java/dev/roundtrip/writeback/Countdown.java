package dev.roundtrip.writeback;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** A wait, which is over until it is started. A clock that is set back ends it, where it would otherwise prolong it. */
final class Countdown {
    private final Clock clock;
    private Instant start = Instant.EPOCH;
    private Instant end = Instant.EPOCH;

    Countdown(Clock clock) {
        this.clock = clock;
    }

    void start(Duration length) {
        start = clock.instant();
        end = start.plus(length);
    }

    boolean isOver() {
        return left().isZero();
    }

    Duration left() {
        Instant now = clock.instant();
        return now.isBefore(start) || now.isAfter(end) ? Duration.ZERO : Duration.between(now, end);
    }
}

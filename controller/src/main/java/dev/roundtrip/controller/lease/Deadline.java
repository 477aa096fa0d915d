package dev.roundtrip.controller.lease;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** A deadline on two clocks, because the monotonic clock stops during a suspend and the wall clock can be set back. */
record Deadline(long nanos, Instant time) {
    static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos(), Instant.now().plus(wait));
    }

    Duration left() {
        return Collections.min(
                List.of(Duration.ofNanos(nanos - System.nanoTime()), Duration.between(Instant.now(), time)));
    }

    boolean hasPassed() {
        return !left().isPositive();
    }
}

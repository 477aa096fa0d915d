package dev.roundtrip.writeback.push;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Exponential backoff, with jitter so that clusters which share a branch do not retry at the same time. */
final class PushBackoff {
    private static final Duration FIRST = Duration.ofSeconds(1);
    private static final Duration FIRST_AFTER_A_RACE = Duration.ofMillis(40);
    private static final Duration LONGEST = Duration.ofSeconds(30);

    private PushBackoff() {}

    static Duration after(int earlierFailures, Duration atLeast) {
        Duration backoff = jittered(FIRST, earlierFailures);
        return backoff.compareTo(atLeast) < 0 ? atLeast : backoff;
    }

    static Duration afterRace(int earlierRaces) {
        return jittered(FIRST_AFTER_A_RACE, earlierRaces);
    }

    private static Duration jittered(Duration first, int doublings) {
        long millis = Math.min(LONGEST.toMillis(), first.toMillis() << Math.min(doublings, 16));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
    }
}

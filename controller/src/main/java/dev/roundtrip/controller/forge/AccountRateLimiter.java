package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.concurrent.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Decides when one account may send its next request. */
final class AccountRateLimiter {
    /** GitHub allows 500 requests an hour that create content. The rest are left to the account's other work. */
    static final int HOURLY = 450;

    private static final Duration HOUR = Duration.ofHours(1);

    /** GitHub asks for this gap between writes. It also keeps us under the limit of 80 a minute. */
    private static final Duration SPACING = Duration.ofSeconds(1);

    private final boolean gitHub;
    private final Deque<Instant> lastHour = new ArrayDeque<>();
    private final Backoff backoff = new Backoff();
    private Instant next = Instant.EPOCH;
    private int limitedInARow;

    /** @param gitHub whether GitHub's limits apply. Gitea has none of its own */
    AccountRateLimiter(boolean gitHub) {
        this.gitHub = gitHub;
    }

    void onResult(PostResult result, Instant now) {
        Duration wait = switch (result.kind()) {
            case POSTED, REFUSED -> {
                backoff.reset();
                limitedInARow = 0;
                yield Duration.ZERO;
            }
            case FAILED -> backoff.next();
            case LIMITED ->
                result.retryAfter().isPositive()
                        ? Duration.ZERO
                        : Duration.ofMinutes(1L << Math.min(limitedInARow++, 5));
        };
        next = now.plus(Collections.max(List.of(wait, result.retryAfter(), gitHub ? SPACING : Duration.ZERO)));
        if (gitHub) {
            lastHour.add(now);
        }
    }

    /** Zero or less if a request may go now. */
    Duration delay(Instant now) {
        Instant budget = used(now) < HOURLY ? now : lastHour.getFirst().plus(HOUR);
        return Duration.between(now, Collections.max(List.of(next, budget)));
    }

    /** Whether the rest of this hour's requests must be saved for final results. */
    boolean isBudgetLow(Instant now) {
        return used(now) >= HOURLY / 2;
    }

    /** Whether it has no state left that matters, so that it can be dropped. */
    boolean isIdle(Instant now) {
        return used(now) == 0 && next.plus(HOUR).isBefore(now);
    }

    private int used(Instant now) {
        while (!lastHour.isEmpty() && !lastHour.getFirst().plus(HOUR).isAfter(now)) {
            lastHour.removeFirst();
        }
        return lastHour.size();
    }
}

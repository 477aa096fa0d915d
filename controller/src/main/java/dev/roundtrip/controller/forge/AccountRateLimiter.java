package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.concurrent.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** When one account may make its next request. */
final class AccountRateLimiter {
    /** GitHub allows 500 requests an hour that create content. The rest are left to the account's other work. */
    static final int HOURLY = 450;

    private static final Duration HOUR = Duration.ofHours(1);

    /** GitHub asks for this between writes, which also stays under its 80 a minute. */
    private static final Duration SPACING = Duration.ofSeconds(1);

    private final boolean rationed;
    private final Deque<Instant> lastHour = new ArrayDeque<>();
    private final Backoff backoff = new Backoff();
    private Instant next = Instant.EPOCH;
    private int limited;

    /** @param rationed whether GitHub's limits apply. Gitea has none of its own */
    AccountRateLimiter(boolean rationed) {
        this.rationed = rationed;
    }

    void onResult(PostResult answer, Instant now) {
        Duration wait = switch (answer.kind()) {
            case POSTED, REFUSED -> {
                backoff.reset();
                limited = 0;
                yield Duration.ZERO;
            }
            case FAILED -> backoff.next();
            case LIMITED ->
                answer.pause().isPositive() ? Duration.ZERO : Duration.ofMinutes(1L << Math.min(limited++, 5));
        };
        next = now.plus(Collections.max(List.of(wait, answer.pause(), rationed ? SPACING : Duration.ZERO)));
        if (rationed) {
            lastHour.add(now);
        }
    }

    /** Zero or less if a request may go now. */
    Duration delay(Instant now) {
        Instant budget = used(now) < HOURLY ? now : lastHour.getFirst().plus(HOUR);
        return Duration.between(now, Collections.max(List.of(next, budget)));
    }

    /** Whether what is left of the hour's requests is to be saved for results. */
    boolean isBudgetLow(Instant now) {
        return used(now) >= HOURLY / 2;
    }

    /** Whether a new one would do the same. */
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

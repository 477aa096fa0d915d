package dev.roundtrip.controller.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether and when to retry one request. Once it gives up, the caller's own back-off takes over. */
final class RequestRetries {
    private static final int MOST_RETRIES = 10;

    /** API Priority and Fairness asks for a wait of up to 32 seconds at a time. */
    private static final Duration LONGEST_IN_ALL = Duration.ofMinutes(1);

    /** The first retry is immediate, because it only needs a new connection. All together take about three seconds. */
    private static final List<Integer> MILLIS_AFTER_CLOSE = List.of(0, 20, 50, 100, 200, 400, 800, 1600);

    private final boolean reading;
    private int retries;
    private int closedConnections;
    private Duration waited = Duration.ZERO;

    RequestRetries(boolean reading) {
        this.reading = reading;
    }

    /**
     * A 429, or the 503 of an API server that is starting or stopping, means that the request was not begun. After any
     * other error a write may have happened, so only reads are retried.
     */
    Optional<Duration> after(int code, @Nullable String retryAfter) {
        boolean hasRetryAfter = retryAfter != null && retryAfter.matches("[0-9]{1,9}");
        if (code != 429 && !(hasRetryAfter && (code == 503 || (reading && code >= 500)))) {
            return Optional.empty();
        }
        retries++;
        Duration pause = Duration.ofSeconds(retryAfter != null && hasRetryAfter ? Long.parseLong(retryAfter) : retries);
        waited = waited.plus(pause);
        return retries > MOST_RETRIES || waited.compareTo(LONGEST_IN_ALL) > 0 ? Optional.empty() : Optional.of(pause);
    }

    /** Only for a request that is safe to repeat. */
    Optional<Duration> afterClosedConnection() {
        return closedConnections < MILLIS_AFTER_CLOSE.size()
                ? Optional.of(Duration.ofMillis(MILLIS_AFTER_CLOSE.get(closedConnections++)))
                : Optional.empty();
    }
}

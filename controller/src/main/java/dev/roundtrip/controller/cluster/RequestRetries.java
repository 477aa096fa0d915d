package dev.roundtrip.controller.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether one request is sent again, and when. Whatever is left is for the caller's own back-off. */
final class RequestRetries {
    private static final int MOST = 10;

    /** Priority and Fairness asks for up to 32 seconds at a time. */
    private static final Duration LONGEST_IN_ALL = Duration.ofMinutes(1);

    /** The first comes at once, since a new connection is all that it needs. Together they take about three seconds. */
    private static final List<Integer> MILLIS_AFTER_LOSS = List.of(0, 20, 50, 100, 200, 400, 800, 1600);

    private final boolean reading;
    private int made;
    private int losses;
    private Duration waited = Duration.ZERO;

    RequestRetries(boolean reading) {
        this.reading = reading;
    }

    /**
     * A 429 comes before a request is begun, as does the 503 of a server that is starting or stopping. After any other
     * fault a write may have happened, so only a read is repeated.
     *
     * @param retryAfter the answer's header
     */
    Optional<Duration> after(int code, @Nullable String retryAfter) {
        boolean invited = retryAfter != null && retryAfter.matches("[0-9]{1,9}");
        if (code != 429 && !(invited && (code == 503 || (reading && code >= 500)))) {
            return Optional.empty();
        }
        made++;
        Duration pause = Duration.ofSeconds(retryAfter != null && invited ? Long.parseLong(retryAfter) : made);
        waited = waited.plus(pause);
        return made > MOST || waited.compareTo(LONGEST_IN_ALL) > 0 ? Optional.empty() : Optional.of(pause);
    }

    /** After a closed connection, for a request that is safe to repeat. */
    Optional<Duration> afterClosedConnection() {
        return losses < MILLIS_AFTER_LOSS.size()
                ? Optional.of(Duration.ofMillis(MILLIS_AFTER_LOSS.get(losses++)))
                : Optional.empty();
    }
}

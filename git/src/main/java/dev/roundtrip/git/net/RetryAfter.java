package dev.roundtrip.git.net;

import dev.roundtrip.git.ExplainedException;
import java.time.Duration;
import java.time.Instant;

/** Holds back requests for as long as a server has asked. GitHub may ban a client that ignores its rate limit. */
public final class RetryAfter {
    private volatile Instant until = Instant.MIN;

    /** Starts a wait of this length, unless it is zero. */
    public void start(Duration time) {
        if (time.isPositive()) {
            until = Instant.now().plus(time);
        }
    }

    public void throwIfWaiting(String server) throws ExplainedException {
        Instant end = until;
        if (Instant.now().isBefore(end)) {
            throw new ExplainedException(server + " is busy or limits its rate, and has asked for no requests until "
                    + Instant.ofEpochSecond(end.getEpochSecond() + 1) + ". If this recurs, raise source.interval.");
        }
    }
}

package dev.roundtrip.git.net;

import dev.roundtrip.git.ExplainedException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;

/** The wait that a server has asked for. GitHub may ban a client that goes on asking past its rate limit. */
public final class RetryAfter {
    /** GitHub's limits reset every hour. */
    private static final Duration LONGEST = Duration.ofHours(1);

    private volatile Instant until = Instant.MIN;

    /** Takes note of a refusal's Retry-After, or of GitHub's headers for a limit that is used up. */
    public void heed(HttpURLConnection refusal) {
        long now = refusal.getHeaderFieldDate("Date", Instant.now().toEpochMilli()) / 1000;
        long end = "0".equals(refusal.getHeaderField("X-RateLimit-Remaining"))
                ? refusal.getHeaderFieldLong("X-RateLimit-Reset", now)
                : now;
        String after = String.valueOf(refusal.getHeaderField("Retry-After"));
        long seconds = after.matches("\\d{1,9}")
                ? Long.parseLong(after)
                : refusal.getHeaderFieldDate("Retry-After", end * 1000) / 1000 - now;
        if (seconds > 0) {
            until = Instant.now().plusSeconds(Math.min(seconds, LONGEST.toSeconds()));
        }
    }

    /** For a limit that came with no time, after which GitHub wants a minute. */
    public void beginUnlessBegun() {
        if (!Instant.now().isBefore(until)) {
            until = Instant.now().plusSeconds(60);
        }
    }

    public Duration left() {
        Instant end = until;
        Instant now = Instant.now();
        return now.isBefore(end) ? Duration.between(now, end) : Duration.ZERO;
    }

    public void requireOver(String server) throws ExplainedException {
        Instant end = until;
        if (Instant.now().isBefore(end)) {
            throw new ExplainedException(server + " is busy or limits its rate, and has asked for no requests until "
                    + Instant.ofEpochSecond(end.getEpochSecond() + 1) + ". If this recurs, raise source.interval.");
        }
    }
}

package dev.roundtrip.controller.forge;

import java.time.Duration;

/**
 * How posting a status went.
 *
 * @param message the cause and the way out, without credentials; empty once it is posted
 * @param pause how long the server has asked to be left alone
 */
public record PostResult(Kind kind, String message, Duration pause) {
    public enum Kind {
        POSTED,
        /** It is tried again. */
        FAILED,
        /** It is tried again, once the rate limit allows. */
        LIMITED,
        /** Asking again would not help, and GitHub may suspend a client that does. */
        REFUSED
    }

    PostResult(Kind kind, String message) {
        this(kind, message, Duration.ZERO);
    }
}

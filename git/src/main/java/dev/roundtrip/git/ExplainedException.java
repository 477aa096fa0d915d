package dev.roundtrip.git;

import java.io.IOException;
import java.util.Optional;

/** A failure that is not the cache's fault, and whose message gives the cause and the way out. */
public class ExplainedException extends IOException {
    /** The server sent more than the {@link GitLimits} allow. */
    public static final class TooLarge extends ExplainedException {
        public TooLarge(String message) {
            super(message);
        }
    }

    public ExplainedException(String message) {
        super(message);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** JGit wraps what its streams and factories throw. */
    public static <T extends Throwable> Optional<T> findCause(Throwable failure, Class<T> type) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (type.isInstance(cause)) {
                return Optional.of(type.cast(cause));
            }
        }
        return Optional.empty();
    }
}

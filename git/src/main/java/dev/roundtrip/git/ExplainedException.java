package dev.roundtrip.git;

import java.io.IOException;

/** A failure whose message gives the cause and the remedy. It never means that the cache is damaged. */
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
}

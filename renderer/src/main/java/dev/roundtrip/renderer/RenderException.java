package dev.roundtrip.renderer;

/** A revision that does not render. The message names the file, the cause and the way out, and quotes no secret. */
public final class RenderException extends Exception {
    private final boolean retryable;

    RenderException(String message) {
        this(message, false);
    }

    private RenderException(String message, boolean retryable) {
        super(message);
        this.retryable = retryable;
    }

    static RenderException retryable(String message) {
        return new RenderException(message, true);
    }

    /** The same failure, with {@code subject} before its message. */
    RenderException within(String subject) {
        return new RenderException(subject + ": " + getMessage(), retryable);
    }

    /** Whether the fault may lie outside the revision and the request, so that the same render can succeed later. */
    public boolean isRetryable() {
        return retryable;
    }
}

package dev.roundtrip.renderer.model;

/** A revision that does not render. The message names the file, the cause and the way out, and quotes no secret. */
public final class RenderException extends Exception {
    private enum Cause {
        INPUT,
        ELSEWHERE,
        HEAP
    }

    private final Cause cause;

    public RenderException(String message) {
        this(message, Cause.INPUT);
    }

    private RenderException(String message, Cause cause) {
        super(message);
        this.cause = cause;
    }

    public static RenderException retryable(String message) {
        return new RenderException(message, Cause.ELSEWHERE);
    }

    public static RenderException outOfMemory(String message) {
        return new RenderException(message, Cause.HEAP);
    }

    public boolean isOutOfMemory() {
        return cause == Cause.HEAP;
    }

    /** The same failure, with {@code subject} before its message. */
    public RenderException within(String subject) {
        return new RenderException(subject + ": " + getMessage(), cause);
    }

    /** Whether the fault may lie outside the revision and the request, so that the same render can succeed later. */
    public boolean isRetryable() {
        return cause != Cause.INPUT;
    }
}

package dev.roundtrip.git;

/** A failure whose message gives the cause and the remedy, and never contains a credential. */
public final class GitException extends Exception {
    public GitException(String message) {
        super(message);
    }

    public GitException(String message, Throwable cause) {
        super(message, cause);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}

package dev.roundtrip.git.net;

import dev.roundtrip.git.Causes;
import java.io.IOException;
import java.util.Optional;

/** An HTTP response that the caller cannot use. */
public final class HttpStatusException extends IOException {
    public final int status;

    /** The server's explanation, if it gave one in plain text. */
    public final String explanation;

    /** The other server that answered after a redirect, if any. */
    public final Optional<String> redirectedTo;

    public HttpStatusException(int status, String explanation, Optional<String> redirectedTo) {
        super("HTTP " + status);
        this.status = status;
        this.explanation = explanation;
        this.redirectedTo = redirectedTo;
    }

    public static Optional<HttpStatusException> find(Throwable failure, int status) {
        return Causes.find(failure, HttpStatusException.class).filter(response -> response.status == status);
    }
}

package dev.roundtrip.controller.http;

import io.vertx.core.http.HttpServerResponse;

/** A response in plain text. A 429 asks the sender to wait for {@code waitSeconds}. */
record TextResponse(int status, String contentType, String text, int waitSeconds) {
    static final TextResponse FAULT = new TextResponse(500, "Internal error; see the controller's log.");

    TextResponse(int status, String contentType, String text) {
        this(status, contentType, text, 1);
    }

    TextResponse(int status, String line) {
        this(status, "text/plain; charset=utf-8", line + "\n");
    }

    TextResponse retryAfter(int seconds) {
        return new TextResponse(status, contentType, text, seconds);
    }

    /** Does nothing if the request has had its answer, or the client has gone. */
    void sendTo(HttpServerResponse response) {
        if (!response.ended() && !response.closed()) {
            if (status == 429) {
                response.putHeader("Retry-After", String.valueOf(waitSeconds));
            }
            response.setStatusCode(status)
                    .putHeader("Content-Type", contentType)
                    .end(text);
        }
    }
}

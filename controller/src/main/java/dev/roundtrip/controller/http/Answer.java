package dev.roundtrip.controller.http;

import io.vertx.core.http.HttpServerResponse;

/** A response in plain text. */
record Answer(int status, String contentType, String text) {
    Answer(int status, String line) {
        this(status, "text/plain; charset=utf-8", line + "\n");
    }

    /** Does nothing if the request has had its answer, or the client has gone. */
    void sendTo(HttpServerResponse response) {
        if (!response.ended() && !response.closed()) {
            response.setStatusCode(status)
                    .putHeader("Content-Type", contentType)
                    .end(text);
        }
    }
}

package dev.roundtrip.controller.ui;

import dev.roundtrip.renderer.manifest.Json;
import io.vertx.core.http.HttpServerResponse;
import tools.jackson.databind.JsonNode;

/** A response, in UTF-8. */
record DashboardResponse(int status, String type, String body) {
    static DashboardResponse of(JsonNode json) {
        return new DashboardResponse(200, "application/json", Json.print(json));
    }

    static DashboardResponse error(int status, String message) {
        return new DashboardResponse(
                status, "application/json", Json.print(Json.object().put("error", message)));
    }

    /** Does nothing if the browser has disconnected. */
    void sendTo(HttpServerResponse response) {
        if (!response.ended() && !response.closed()) {
            response.setStatusCode(status)
                    .putHeader("Content-Type", type + "; charset=utf-8")
                    .putHeader("Content-Security-Policy", Assets.POLICY)
                    .putHeader("Cache-Control", "no-store")
                    .putHeader("Cross-Origin-Opener-Policy", "same-origin")
                    .putHeader("Cross-Origin-Resource-Policy", "same-origin")
                    .putHeader("Referrer-Policy", "no-referrer")
                    .putHeader("X-Content-Type-Options", "nosniff")
                    .end(body);
        }
    }
}

package dev.roundtrip.controller.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.JsonNode;

/** What came of the {@code ReclaimRequest} that {@code status.lastHandledReclaim} names. The refusal must already be redacted. */
public record LastReclaim(
        @JsonPropertyDescription("How many fields or generated Secrets went back to Git's value.")
        int reclaimed,

        @JsonPropertyDescription("Why others did not. They stay kept.")
        String refusal) {

    public LastReclaim {
        refusal = StatusLimits.truncate(StatusLimits.MESSAGE, refusal);
    }

    static LastReclaim read(JsonNode json) {
        return new LastReclaim(json.path("reclaimed").asInt(0), Json.text(json, "refusal"));
    }
}

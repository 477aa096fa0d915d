package dev.roundtrip.controller.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.JsonNode;

/** The controller's answer to an {@code ApprovalRequest}. */
public record LastApproval(
        @JsonPropertyDescription("The id in the annotation roundtrip.dev/approve.")
        String id,

        @JsonPropertyDescription("False if what waited had changed by then, so that nothing was approved.")
        boolean granted) {
    static LastApproval read(JsonNode json) {
        return new LastApproval(Json.text(json, "id"), json.path("granted").asBoolean(false));
    }
}

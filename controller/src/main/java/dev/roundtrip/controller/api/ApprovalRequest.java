package dev.roundtrip.controller.api;

import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;

/**
 * Approves the prunes and changes that a GitSync is waiting on. As JSON: {@code {"id": "1", "awaiting":
 * "5d0c1e7a9b3f4c28", "withData": false}}.
 *
 * @param awaiting the {@code status.awaitingApproval.id} that the approver saw
 */
public record ApprovalRequest(String id, String awaiting, boolean withData) {
    /** @throws IllegalArgumentException if the annotation is malformed */
    public static ApprovalRequest parse(String json) {
        JsonNode request;
        try {
            request = Json.parse(json);
        } catch (JacksonException _) {
            request = Json.ABSENT;
        }
        ApprovalRequest parsed = new ApprovalRequest(
                Json.text(request, "id"),
                Json.text(request, "awaiting"),
                request.path("withData").equals(BooleanNode.TRUE));
        if (parsed.id.isEmpty() || parsed.awaiting.isEmpty()) {
            throw new IllegalArgumentException("the annotation " + MetadataKeys.APPROVE
                    + " must be JSON with the fields id and awaiting. Use the approve command to set it");
        }
        return parsed;
    }

    public String print() {
        return Json.print(Json.object().put("id", id).put("awaiting", awaiting).put("withData", withData));
    }
}

package dev.roundtrip.controller.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** The controller's answer to an {@code ApprovalRequest}. */
public record LastApproval(
        @JsonPropertyDescription("The id in the annotation roundtrip.dev/approve.")
        String id,

        @JsonPropertyDescription(
                "False if nothing was approved, because the waiting objects had changed in the meantime.")
        boolean granted) {}

package dev.roundtrip.controller.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** The result of the request that {@code status.lastHandledReclaim} names. The caller redacts the refusal. */
public record LastReclaim(
        @JsonPropertyDescription("How many fields or generated Secrets went back to Git's value.")
        int reclaimed,

        @JsonPropertyDescription("Why other fields could not be reclaimed. They are still kept.")
        String refusal) {

    public LastReclaim {
        refusal = StatusLimits.truncate(StatusLimits.MESSAGE, refusal);
    }
}

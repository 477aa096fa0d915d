package dev.roundtrip.writeback;

import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;

/**
 * A field in which the cluster departs from Git. The values are not yet redacted, and a missing one is {@code
 * Json.ABSENT}.
 *
 * @param by the field manager
 * @param outcome a word such as kept, conflict, undone, held or drift
 */
public record FieldRecord(FieldPath path, String by, JsonNode declared, JsonNode live, String outcome) {
    /** Neither path nor values, since they may be secret. */
    @Override
    public String toString() {
        return outcome + " field of " + by;
    }
}

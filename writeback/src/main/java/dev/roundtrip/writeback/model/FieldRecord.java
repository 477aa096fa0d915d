package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;

/**
 * A field in which the cluster departs from Git. The values are not yet redacted, and a missing one is {@code
 * Json.ABSENT}.
 *
 * @param by the field manager
 * @param outcome one of the words below, which are part of the state branch's format
 */
public record FieldRecord(FieldPath path, String by, JsonNode declared, JsonNode live, String outcome) {
    public static final String KEPT = "kept";
    public static final String CONFLICT = "conflict";
    public static final String UNDONE = "undone";
    public static final String HELD = "held";
    public static final String DRIFT = "drift";

    /** Neither path nor values, since they may be secret. */
    @Override
    public String toString() {
        return outcome + " field of " + by;
    }
}

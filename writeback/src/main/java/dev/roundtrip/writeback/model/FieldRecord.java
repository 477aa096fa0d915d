package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;

/**
 * A field in which the cluster differs from Git. The values are not redacted yet, and may be {@code Json.ABSENT}.
 *
 * @param by the field manager
 * @param outcome one of the constants below, which are part of the state branch's format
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

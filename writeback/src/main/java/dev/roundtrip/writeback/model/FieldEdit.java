package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import tools.jackson.databind.JsonNode;

/**
 * One change, for a commit message. A missing value is {@link Json#ABSENT}. At {@link FieldPath#ROOT}, that means that
 * the object was created or deleted.
 */
public record FieldEdit(ObjectKey key, FieldPath path, JsonNode before, JsonNode after) {
    public static FieldEdit created(ObjectKey key) {
        return new FieldEdit(key, FieldPath.ROOT, Json.ABSENT, Json.object());
    }

    public static FieldEdit deleted(ObjectKey key) {
        return new FieldEdit(key, FieldPath.ROOT, Json.object(), Json.ABSENT);
    }

    /** Only the key, since the rest may be secret. */
    @Override
    public String toString() {
        return key.toString();
    }
}

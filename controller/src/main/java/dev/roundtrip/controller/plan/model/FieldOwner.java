package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.JsonNode;

/**
 * A field manager as one managedFields entry names it.
 *
 * @param applies whether it writes by server-side apply, and so depends on owning its fields
 */
public record FieldOwner(String manager, boolean applies) {
    public static final FieldOwner NOBODY = new FieldOwner(FieldManagers.UNKNOWN, false);

    public static FieldOwner of(JsonNode entry) {
        return new FieldOwner(
                Json.text(entry, "manager"), Json.text(entry, "operation").equals("Apply"));
    }

    public boolean isSelf() {
        return manager.equals(FieldManagers.SELF);
    }
}

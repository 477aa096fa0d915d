package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.JsonNode;

/** The manager of one managedFields entry. One that {@code applies} server-side depends on owning its fields. */
public record FieldOwner(String manager, boolean applies) {
    public static final FieldOwner NOBODY = new FieldOwner(FieldManagers.UNKNOWN, false);
    public static final FieldOwner OWN_APPLY = new FieldOwner(FieldManagers.SELF, true);

    public static FieldOwner of(JsonNode entry) {
        return new FieldOwner(
                Json.text(entry, "manager"), Json.text(entry, "operation").equals("Apply"));
    }

    public boolean isSelf() {
        return manager.equals(FieldManagers.SELF);
    }

    /** Whether any managedFields entry of the object is Roundtrip's. */
    public static boolean includesSelf(JsonNode object) {
        return ObjectMeta.managedFields(object).map(FieldOwner::of).anyMatch(FieldOwner::isSelf);
    }
}

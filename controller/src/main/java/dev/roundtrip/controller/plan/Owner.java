package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.JsonNode;

/**
 * A field manager as one managedFields entry names it.
 *
 * @param applies whether it writes by server-side apply, and so depends on owning its fields
 */
record Owner(String manager, boolean applies) {
    static final Owner NOBODY = new Owner(Managers.UNKNOWN, false);

    static Owner of(JsonNode entry) {
        return new Owner(
                Json.text(entry, "manager"), Json.text(entry, "operation").equals("Apply"));
    }

    boolean isSelf() {
        return manager.equals(Managers.SELF);
    }
}

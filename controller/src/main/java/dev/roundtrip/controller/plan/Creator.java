package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Who made an object that has just appeared. */
public final class Creator {
    private Creator() {}

    /** The creation as a change of the whole object. Its author is unknown unless only one manager has written. */
    public static Finding of(JsonNode live, Managers managers) {
        List<String> writers = live.path("metadata")
                .path("managedFields")
                .valueStream()
                .filter(entry -> !entry.has("subresource"))
                .map(entry -> Json.text(entry, "manager"))
                .distinct()
                .toList();
        String manager = writers.size() == 1 ? writers.getFirst() : Managers.UNKNOWN;
        Change change = new Change(FieldPath.ROOT, Json.ABSENT, live);
        return switch (managers.roleOf(manager)) {
            case OPERATOR -> new Finding(change, manager, Finding.Source.OPERATOR);
            case DEPLOYER -> new Finding(change, manager, Finding.Source.DEPLOYER);
            case MANUAL -> new Finding(change, manager, Finding.Source.MANUAL);
            case SELF -> new Finding(change, manager, Finding.Source.SELF);
            case NOBODY -> new Finding(change, Managers.UNKNOWN, Finding.Source.MANUAL);
        };
    }
}

package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Who changed what in an object that Git does not declare. */
public final class Authors {
    private Authors() {}

    public static List<Finding> of(JsonNode before, JsonNode live, Managers managers) {
        Ownership ownership = new Ownership(live);
        return Differ.diff(Content.of(before), Content.of(live), Json.ABSENT).stream()
                .map(change -> {
                    String manager = ownership.authors(change).stream()
                            .map(Owner::manager)
                            .max(Comparator.comparing(managers::roleOf))
                            .orElse(Managers.UNKNOWN);
                    boolean byHand = managers.roleOf(manager) == Managers.Role.MANUAL;
                    return new Finding(change, manager, byHand ? Finding.Source.MANUAL : Finding.Source.OPERATOR);
                })
                .toList();
    }
}

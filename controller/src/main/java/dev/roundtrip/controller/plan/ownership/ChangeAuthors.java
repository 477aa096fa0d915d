package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.AttributedChange.Source;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.FieldOwner;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Who changed what in an object that Git does not declare. */
public final class ChangeAuthors {
    private ChangeAuthors() {}

    public static List<AttributedChange> of(JsonNode before, JsonNode live, FieldManagers managers) {
        ManagedFields managedFields = new ManagedFields(live);
        return Differ.diff(ObjectContent.of(before), ObjectContent.of(live)).stream()
                .map(change -> {
                    String manager = managedFields.authors(change).stream()
                            .map(FieldOwner::manager)
                            .max(Comparator.comparing(managers::roleOf))
                            .orElse(FieldManagers.UNKNOWN);
                    boolean byHand = managers.roleOf(manager) == FieldManagers.Role.MANUAL;
                    return new AttributedChange(change, manager, byHand ? Source.MANUAL : Source.OPERATOR);
                })
                .toList();
    }
}

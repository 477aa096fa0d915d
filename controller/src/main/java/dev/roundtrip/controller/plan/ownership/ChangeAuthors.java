package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.AttributedChange.Source;
import dev.roundtrip.controller.plan.model.FieldManagers;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Finds who changed which fields of an object that Git does not declare. */
public final class ChangeAuthors {
    private ChangeAuthors() {}

    public static List<AttributedChange> of(JsonNode before, JsonNode live, FieldManagers managers) {
        ManagedFields managedFields = new ManagedFields(live);
        return Differ.diff(ObjectContent.of(before), ObjectContent.of(live)).stream()
                .map(change -> {
                    String manager =
                            managers.strongest(managedFields.authors(change)).manager();
                    boolean byPerson = managers.roleOf(manager) == FieldManagers.Role.MANUAL;
                    return new AttributedChange(change, manager, byPerson ? Source.MANUAL : Source.OPERATOR);
                })
                .toList();
    }
}

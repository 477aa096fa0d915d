package dev.roundtrip.controller.cli.command;

import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.user.CurrentStatus;
import dev.roundtrip.renderer.manifest.Json;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** A GitSync's status for {@code -o}, in which a script must not find a {@code Ready} that no controller stands behind. */
final class CurrentJson {
    private CurrentJson() {}

    /** Puts the current {@code Ready} into a status, and leaves all else as it is stored. */
    static ObjectNode status(ObjectNode status, CurrentStatus current) {
        if (!current.sync().status().condition(ConditionType.READY).equals(Optional.of(current.ready()))) {
            status.set("conditions", Json.MAPPER.valueToTree(current.conditions()));
        }
        return status;
    }
}

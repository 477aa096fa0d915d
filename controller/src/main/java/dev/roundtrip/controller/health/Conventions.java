package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Arrays;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What holds for objects of every kind. */
final class Conventions {
    private Conventions() {}

    /** A verdict that comes before the kind's own rule. */
    static Optional<Health> unsettled(Live live) {
        JsonNode metadata = live.object().path("metadata");
        if (metadata.hasNonNull("deletionTimestamp")) {
            return Optional.of(Health.progressing("being deleted"));
        }
        JsonNode generation = metadata.path("generation");
        JsonNode observed = live.status().path("observedGeneration");
        if (generation.isNumber() && observed.isNumber() && !Json.same(generation, observed)) {
            return Optional.of(unseen());
        }
        return live.says("Reconciling", "True")
                .map(Health::progressing)
                .or(() -> live.says("Stalled", "True").map(Health::degraded));
    }

    /** The rule for a kind that has none. Ready being false does not tell a slow object from a doomed one. */
    static Health ready(Live live) {
        return live.says("Ready", "False")
                .or(() -> live.says("Ready", "Unknown"))
                .map(Health::progressing)
                .orElse(Health.HEALTHY);
    }

    /** For a kind whose controller is known to set these conditions, so that a missing one is not yet true. */
    static Health awaiting(Live live, String... types) {
        return Arrays.stream(types)
                .filter(type -> live.condition(type, "True").isEmpty())
                .findFirst()
                .map(type -> Health.progressing(live.says(type, "False")
                        .or(() -> live.says(type, "Unknown"))
                        .orElse("no " + type + " condition yet")))
                .orElse(Health.HEALTHY);
    }

    static Health unseen() {
        return Health.progressing("its controller has not seen the latest change");
    }
}

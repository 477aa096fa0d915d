package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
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

    static Health unseen() {
        return Health.progressing("its controller has not seen the latest change");
    }
}

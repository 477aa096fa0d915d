package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Arrays;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The health rules that apply to objects of every kind. */
final class CommonHealth {
    private CommonHealth() {}

    /** A result that takes precedence over the kind's own rule. */
    static Optional<Health> beforeKindRule(HealthInput live) {
        JsonNode metadata = live.object().path("metadata");
        if (metadata.hasNonNull("deletionTimestamp")) {
            return Optional.of(Health.progressing("being deleted"));
        }
        JsonNode generation = metadata.path("generation");
        JsonNode observed = live.status().path("observedGeneration");
        if (generation.isNumber() && observed.isNumber() && !Json.same(generation, observed)) {
            return Optional.of(Health.NOT_OBSERVED);
        }
        return live.messageOf("Reconciling", "True")
                .map(Health::progressing)
                .or(() -> live.messageOf("Stalled", "True").map(Health::degraded));
    }

    /** The default rule. A false Ready counts as progressing, because it does not prove a failure. */
    static Health ready(HealthInput live) {
        return Health.unlessWaiting(live.messageOf("Ready", "False", "Unknown"));
    }

    /** For a kind whose controller always sets these conditions, so that a missing one counts as not yet true. */
    static Health awaiting(HealthInput live, String... types) {
        Optional<String> untrue =
                Arrays.stream(types).filter(type -> !live.isTrue(type)).findFirst();
        return Health.unlessWaiting(
                untrue.map(type -> live.messageOf(type, "False", "Unknown").orElse("no " + type + " condition yet")));
    }
}

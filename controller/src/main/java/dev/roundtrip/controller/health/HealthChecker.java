package dev.roundtrip.controller.health;

import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Decides how healthy a live object is. */
public interface HealthChecker {
    /** @param crossplane whether its kind is known to be Crossplane's, which a new composite does not show by itself */
    Health check(JsonNode live, boolean crossplane);

    /** @param waitsForPods tells by its name whether a StorageClass has {@code WaitForFirstConsumer} */
    static HealthChecker builtIn(Predicate<String> waitsForPods) {
        return (live, crossplane) -> HealthRules.evaluate(live, crossplane, waitsForPods);
    }
}

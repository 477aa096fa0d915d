package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Locale;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * How an object is doing, by the conventions of kstatus, except that a Job must finish and a failed Pod has failed.
 *
 * @param message the cause in the object's own words where it gives any, without its name; empty when there is nothing to say
 */
public record Health(State state, String message) {
    /** From best to worst. Each prints as the state branch spells it. */
    public enum State {
        HEALTHY,
        PROGRESSING,
        DEGRADED;

        @Override
        public String toString() {
            return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
        }
    }

    static final Health HEALTHY = new Health(State.HEALTHY, "");

    /** Judges by the object alone, so a claim counts as healthy only once it is bound. */
    public static Health of(JsonNode liveObject) {
        return of(liveObject, false, _ -> false);
    }

    /**
     * @param crossplane whether its kind is known to be Crossplane's, which a new composite does not show by itself
     * @param waitsForPods tells by its name whether a StorageClass has {@code WaitForFirstConsumer}
     */
    public static Health of(JsonNode liveObject, boolean crossplane, Predicate<String> waitsForPods) {
        HealthInput live = new HealthInput(liveObject);
        if (GitSyncHealth.awaitsOnlyAPrune(live)) {
            return GitSyncHealth.health(live);
        }
        return CommonHealth.beforeKindRule(live)
                .or(() -> VolumeClaims.classOfUnused(liveObject)
                        .filter(waitsForPods)
                        .map(_ -> VolumeClaims.WAITING))
                .orElseGet(() -> crossplane
                        ? CrossplaneHealth.resource(live)
                        : HealthRules.of(ObjectKey.of(liveObject)).apply(live));
    }

    static Health progressing(String message) {
        return new Health(State.PROGRESSING, message);
    }

    static Health degraded(String message) {
        return new Health(State.DEGRADED, message);
    }
}

package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Crossplane 1 and 2. Its kinds without a status, such as Compositions and ProviderConfigs, need no rule. */
final class CrossplaneHealth {
    /** Those of a managed resource, of a composite in version 2, and of a composite or claim in version 1. */
    private static final List<String> IDENTIFYING_FIELDS = List.of(
            "/forProvider",
            "/crossplane/compositionRef",
            "/crossplane/compositionSelector",
            "/crossplane/compositionUpdatePolicy",
            "/crossplane/resourceRefs",
            "/compositionRef",
            "/compositionSelector",
            "/compositionUpdatePolicy",
            "/compositeDeletePolicy");

    private CrossplaneHealth() {}

    /** Providers and platform teams choose their own groups, so a resource is known by its shape. */
    static boolean isResource(HealthInput live) {
        JsonNode spec = live.spec();
        return IDENTIFYING_FIELDS.stream().anyMatch(field -> !spec.at(field).isMissingNode())
                || (spec.has("providerConfigRef") && (spec.has("managementPolicies") || spec.has("deletionPolicy")))
                || unsynced(live, "ReconcileError").isPresent();
    }

    /** A managed resource, a composite or a claim. */
    static Health resource(HealthInput live) {
        if (unsynced(live, "ReconcilePaused").isPresent()) {
            return live.condition("Ready", "True").isPresent()
                    ? new Health(Health.State.HEALTHY, "paused")
                    : Health.progressing("paused before it was ready");
        }
        if (isStale(live, "Synced")) {
            return CommonHealth.notObserved();
        }
        // Providers made with Upjet create in the background, and report a failure of that apart.
        return live.messageOf("Synced", "False")
                .or(() -> live.messageOf("LastAsyncOperation", "False"))
                .map(CrossplaneHealth::failure)
                .orElseGet(() -> CommonHealth.awaiting(live, "Ready", "Synced"));
    }

    /** A Provider, Configuration or Function. It calls itself unhealthy while its Pod starts, so that is no failure. */
    static Health installation(HealthInput live) {
        return isStale(live, "Installed")
                ? CommonHealth.notObserved()
                : CommonHealth.awaiting(live, "Installed", "Healthy");
    }

    static Health definition(HealthInput live) {
        return live.spec().has("claimNames")
                ? CommonHealth.awaiting(live, "Established", "Offered")
                : CommonHealth.awaiting(live, "Established");
    }

    /** Resources that are created together wait for each other by failing to resolve their references. */
    private static Health failure(String message) {
        return message.contains("cannot resolve references") ? Health.progressing(message) : Health.degraded(message);
    }

    private static Optional<JsonNode> unsynced(HealthInput live, String reason) {
        return live.condition("Synced", "False")
                .filter(condition -> Json.text(condition, "reason").equals(reason));
    }

    /** Crossplane stamps the generation on each condition, and its older releases not at all. */
    private static boolean isStale(HealthInput live, String type) {
        return live.condition(type, "True")
                .or(() -> live.condition(type, "False"))
                .filter(condition -> condition.path("observedGeneration").asLong(Long.MAX_VALUE) < live.generation())
                .isPresent();
    }
}

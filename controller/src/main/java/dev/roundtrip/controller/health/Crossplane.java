package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Crossplane 1 and 2. Its kinds without a status, such as Compositions and ProviderConfigs, need no rule. */
final class Crossplane {
    /** Those of a managed resource, of a composite in version 2, and of a composite or claim in version 1. */
    private static final List<String> TELLING_FIELDS = List.of(
            "/forProvider",
            "/crossplane/compositionRef",
            "/crossplane/compositionSelector",
            "/crossplane/compositionUpdatePolicy",
            "/crossplane/resourceRefs",
            "/compositionRef",
            "/compositionSelector",
            "/compositionUpdatePolicy",
            "/compositeDeletePolicy");

    private Crossplane() {}

    /** Providers and platform teams choose their own groups, so a resource is known by its shape. */
    static boolean isResource(Live live) {
        JsonNode spec = live.spec();
        return TELLING_FIELDS.stream().anyMatch(field -> !spec.at(field).isMissingNode())
                || (spec.has("providerConfigRef") && (spec.has("managementPolicies") || spec.has("deletionPolicy")))
                || unsynced(live, "ReconcileError").isPresent();
    }

    /** A managed resource, a composite or a claim. */
    static Health resource(Live live) {
        if (unsynced(live, "ReconcilePaused").isPresent()) {
            return live.condition("Ready", "True").isPresent()
                    ? new Health(Health.State.HEALTHY, "paused")
                    : Health.progressing("paused before it was ready");
        }
        if (isStale(live, "Synced")) {
            return Conventions.unseen();
        }
        // Providers made with Upjet create in the background, and report a failure of that apart.
        return live.says("Synced", "False")
                .or(() -> live.says("LastAsyncOperation", "False"))
                .map(Crossplane::failure)
                .orElseGet(() -> Conventions.awaiting(live, "Ready", "Synced"));
    }

    /** A Provider, Configuration or Function. It calls itself unhealthy while its Pod starts, so that is no failure. */
    static Health installation(Live live) {
        return isStale(live, "Installed") ? Conventions.unseen() : Conventions.awaiting(live, "Installed", "Healthy");
    }

    static Health definition(Live live) {
        return live.spec().has("claimNames")
                ? Conventions.awaiting(live, "Established", "Offered")
                : Conventions.awaiting(live, "Established");
    }

    /** Resources that are created together wait for each other by failing to resolve their references. */
    private static Health failure(String message) {
        return message.contains("cannot resolve references") ? Health.progressing(message) : Health.degraded(message);
    }

    private static Optional<JsonNode> unsynced(Live live, String reason) {
        return live.condition("Synced", "False")
                .filter(condition -> Json.text(condition, "reason").equals(reason));
    }

    /** Crossplane stamps the generation on each condition, and its older releases not at all. */
    private static boolean isStale(Live live, String type) {
        return live.condition(type, "True")
                .or(() -> live.condition(type, "False"))
                .filter(condition -> condition.path("observedGeneration").asLong(Long.MAX_VALUE) < live.generation())
                .isPresent();
    }
}

package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;

/** A nested GitSync whose prune awaits approval is stalled, but its app is deployed and must not block its parent. */
final class GitSyncHealth {
    private GitSyncHealth() {}

    static boolean awaitsOnlyAPrune(HealthInput live) {
        return live.status().has("awaitingApproval")
                && Json.text(live.object(), "apiVersion").startsWith("roundtrip.dev/")
                && live.count("observedGeneration") == live.generation()
                && !live.status().has("unappliedRevision")
                && live.hasReason("Stalled", "True", "AwaitingApproval");
    }

    static Health health(HealthInput live) {
        return live.condition("Healthy", "False")
                .filter(healthy -> Json.text(healthy, "reason").equals("Degraded"))
                .map(healthy -> Health.degraded(HealthInput.explain(healthy, "degraded")))
                .orElseGet(() -> CommonHealth.awaiting(live, "Healthy"));
    }
}

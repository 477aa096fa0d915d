package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;

/** Health of Argo Rollouts and Argo Workflows, which report it in {@code status.phase}. */
final class ArgoHealth {
    private ArgoHealth() {}

    /** A Rollout that is paused at a step has not finished, however long the pause. */
    static Health rollout(HealthInput live) {
        // Unlike other kinds, a Rollout gives this number as a string.
        String observed = Json.text(live.status(), "observedGeneration");
        if (observed.matches("[0-9]{1,18}") && Long.parseLong(observed) < live.generation()) {
            return Health.NOT_OBSERVED;
        }
        return switch (Json.text(live.status(), "phase")) {
            case "" -> Health.NOT_OBSERVED;
            case "Healthy" -> Health.HEALTHY;
            case "Degraded" -> Health.degraded(HealthInput.explain(live.status(), "degraded"));
            case "Paused" ->
                Health.progressing("paused: " + HealthInput.explain(live.status(), "until it is promoted"));
            default -> Health.progressing(HealthInput.explain(live.status(), "the rollout has not finished"));
        };
    }

    /** Like a Job, a Workflow must finish. */
    static Health workflow(HealthInput live) {
        return switch (Json.text(live.status(), "phase")) {
            case "Succeeded" -> Health.HEALTHY;
            case "Failed", "Error" -> Health.degraded(HealthInput.explain(live.status(), "failed"));
            case "", "Pending" -> Health.progressing(HealthInput.explain(live.status(), "not started"));
            default -> Health.progressing(HealthInput.explain(live.status(), "not finished"));
        };
    }
}

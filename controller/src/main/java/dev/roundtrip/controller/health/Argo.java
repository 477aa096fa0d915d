package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;

/** The kinds of Argo Rollouts and Argo Workflows, whose controllers sum them up in {@code status.phase}. */
final class Argo {
    private Argo() {}

    /** A Rollout that is paused at a step has not finished, however long the pause. */
    static Health rollout(Live live) {
        // Unlike other kinds, a Rollout gives this number as a string.
        String observed = Json.text(live.status(), "observedGeneration");
        if (observed.matches("[0-9]{1,18}") && Long.parseLong(observed) < live.generation()) {
            return Conventions.unseen();
        }
        return switch (Json.text(live.status(), "phase")) {
            case "" -> Conventions.unseen();
            case "Healthy" -> Health.HEALTHY;
            case "Degraded" -> Health.degraded(Live.explain(live.status(), "degraded"));
            case "Paused" -> Health.progressing("paused: " + Live.explain(live.status(), "until it is promoted"));
            default -> Health.progressing(Live.explain(live.status(), "the rollout has not finished"));
        };
    }

    /** Like a Job, a Workflow must finish. */
    static Health workflow(Live live) {
        return switch (Json.text(live.status(), "phase")) {
            case "Succeeded" -> Health.HEALTHY;
            case "Failed", "Error" -> Health.degraded(Live.explain(live.status(), "failed"));
            case "", "Pending" -> Health.progressing(Live.explain(live.status(), "not started"));
            default -> Health.progressing(Live.explain(live.status(), "not finished"));
        };
    }
}

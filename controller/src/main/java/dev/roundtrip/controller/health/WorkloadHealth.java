package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Arrays;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Health of the kinds that keep a number of Pods running. */
final class WorkloadHealth {
    private WorkloadHealth() {}

    static Health deployment(HealthInput live) {
        Optional<JsonNode> progress = live.condition("Progressing", "True", "False");
        String reason =
                progress.map(condition -> Json.text(condition, "reason")).orElse("");
        Optional<String> refusal = live.messageOf("ReplicaFailure", "True");
        if (reason.equals("ProgressDeadlineExceeded")) {
            return Health.degraded(HealthInput.explain(progress.orElseThrow(), reason)
                    + refusal.map(text -> " " + text).orElse(""));
        }
        // With no deadline, the Deployment controller sets no Progressing condition.
        boolean rolledOut = reason.equals("NewReplicaSetAvailable")
                || live.spec().path("progressDeadlineSeconds").asLong(Integer.MAX_VALUE) == Integer.MAX_VALUE;
        return shortOf(live, live.wantedReplicas(), Count.CREATED, Count.UPDATED, Count.AVAILABLE, Count.READY)
                .or(() -> surplus(live))
                .or(() -> unless(rolledOut, "the rollout has not finished"))
                .or(() -> unless(live.isTrue("Available"), "not available"))
                .map(waiting -> Health.progressing(refusal.orElse(waiting)))
                .orElse(Health.HEALTHY);
    }

    static Health statefulSet(HealthInput live) {
        JsonNode strategy = live.spec().path("updateStrategy");
        if (Json.text(strategy, "type").equals("OnDelete")) {
            return Health.HEALTHY;
        }
        JsonNode partition = strategy.path("rollingUpdate").path("partition");
        long wanted = live.wantedReplicas();
        boolean oneRevision = live.count("currentReplicas") >= wanted
                && Json.text(live.status(), "currentRevision").equals(Json.text(live.status(), "updateRevision"));
        return Health.unlessWaiting(shortOf(live, wanted, Count.CREATED, Count.READY)
                .or(() -> surplus(live))
                .or(() -> partition.isNumber()
                        ? shortOf(live, wanted - partition.asLong(), Count.UPDATED)
                        : unless(oneRevision, "the rollout has not finished")));
    }

    static Health daemonSet(HealthInput live) {
        if (!live.status().has("observedGeneration") || !live.status().has("desiredNumberScheduled")) {
            return Health.NOT_OBSERVED;
        }
        return Health.unlessWaiting(shortOf(
                live,
                live.count("desiredNumberScheduled"),
                new Count("currentNumberScheduled", "scheduled"),
                new Count("updatedNumberScheduled", "updated"),
                new Count("numberAvailable", "available"),
                new Count("numberReady", "ready")));
    }

    static Health replicaSet(HealthInput live) {
        return Health.unlessWaiting(live.messageOf("ReplicaFailure", "True")
                .or(() -> shortOf(
                        live,
                        live.wantedReplicas(),
                        new Count("fullyLabeledReplicas", "created"),
                        Count.AVAILABLE,
                        Count.READY))
                .or(() -> surplus(live)));
    }

    /** A status field that counts Pods, and the word for them in messages. */
    private record Count(String field, String word) {
        static final Count CREATED = new Count("replicas", "created");
        static final Count UPDATED = new Count("updatedReplicas", "updated");
        static final Count AVAILABLE = new Count("availableReplicas", "available");
        static final Count READY = new Count("readyReplicas", "ready");
    }

    private static Optional<String> shortOf(HealthInput live, long wanted, Count... counts) {
        return Arrays.stream(counts)
                .filter(count -> live.count(count.field()) < wanted)
                .findFirst()
                .map(count -> live.count(count.field()) + " of " + wanted + " Pods " + count.word());
    }

    private static Optional<String> surplus(HealthInput live) {
        long extra = live.count("replicas") - live.wantedReplicas();
        return unless(extra <= 0, extra + " of " + live.count("replicas") + " Pods still to stop");
    }

    private static Optional<String> unless(boolean done, String message) {
        return done ? Optional.empty() : Optional.of(message);
    }
}

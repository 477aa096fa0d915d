package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Health of Jobs and Pods. */
final class JobHealth {
    private JobHealth() {}

    /** A Job that is suspended on purpose will not finish, so it is not waited for. */
    static Health job(HealthInput live) {
        Optional<String> failure = live.messageOf("Failed", "True");
        if (failure.isPresent()) {
            return Health.degraded(failure.get());
        }
        if (live.isTrue("Complete")) {
            return Health.HEALTHY;
        }
        if (live.spec().path("suspend").asBoolean(false) && live.isTrue("Suspended")) {
            return new Health(Health.State.HEALTHY, "suspended");
        }
        return Health.progressing(live.status().has("startTime") ? "not finished" : "not started");
    }

    /** A Pod that cannot be scheduled stays progressing, because a node may be about to join. */
    static Health pod(HealthInput live) {
        String phase = Json.text(live.status(), "phase");
        if (phase.equals("Failed")) {
            return Health.degraded(
                    HealthInput.explain(live.status(), failedExit(live).orElse("failed")));
        }
        if (phase.equals("Succeeded") || (phase.equals("Running") && live.isTrue("Ready"))) {
            return Health.HEALTHY;
        }
        return waiting(live, "CrashLoopBackOff"::equals)
                .map(Health::degraded)
                .orElseGet(() -> Health.progressing(live.messageOf("PodScheduled", "False")
                        .or(() -> waiting(live, reason -> !reason.isEmpty()))
                        .or(() -> live.messageOf("Ready", "False"))
                        .orElse("not ready")));
    }

    private static Optional<String> waiting(HealthInput live, Predicate<String> reason) {
        return containers(live)
                .filter(container -> reason.test(Json.text(container, "state", "waiting", "reason")))
                .findFirst()
                .map(container -> "container " + Json.text(container, "name") + ": "
                        + HealthInput.explain(container.at("/state/waiting"), "waiting"));
    }

    private static Optional<String> failedExit(HealthInput live) {
        return containers(live)
                .filter(container -> exitCode(container) != 0)
                .findFirst()
                .map(container ->
                        "container " + Json.text(container, "name") + " exited with code " + exitCode(container));
    }

    private static int exitCode(JsonNode container) {
        return container.at("/state/terminated/exitCode").asInt(0);
    }

    private static Stream<JsonNode> containers(HealthInput live) {
        return Stream.of("initContainerStatuses", "containerStatuses")
                .flatMap(field -> live.status().path(field).valueStream());
    }
}

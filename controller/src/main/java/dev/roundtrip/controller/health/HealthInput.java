package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A live object, read leniently: a custom resource may hold anything under a conventional name. */
record HealthInput(JsonNode object) {
    JsonNode spec() {
        return object.path("spec");
    }

    JsonNode status() {
        return object.path("status");
    }

    long generation() {
        return object.at("/metadata/generation").asLong(0);
    }

    /** A number in status, where Kubernetes leaves zero out. */
    long count(String field) {
        return status().path(field).asLong(0);
    }

    long wantedReplicas() {
        return spec().path("replicas").asLong(1);
    }

    Optional<JsonNode> condition(String type, String status) {
        return status().path("conditions")
                .valueStream()
                .filter(condition -> Json.text(condition, "type").equals(type)
                        && Json.text(condition, "status").equals(status))
                .findFirst();
    }

    /** What the condition says, if the object has it with this status. */
    Optional<String> messageOf(String type, String status) {
        return condition(type, status).map(condition -> explain(condition, type + " is " + status));
    }

    /** The {@code message} of a node, or else its {@code reason}. */
    static String explain(JsonNode node, String fallback) {
        return Stream.of(Json.text(node, "message"), Json.text(node, "reason"))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse(fallback);
    }
}

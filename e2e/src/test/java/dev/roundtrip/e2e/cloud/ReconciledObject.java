package dev.roundtrip.e2e.cloud;

import dev.roundtrip.e2e.controlplane.Api;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The object that an operator is reconciling. Each write keeps it current. */
@SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
final class ReconciledObject {
    final Api api;
    final Kind kind;
    private final String path;
    private JsonNode object;

    ReconciledObject(Api api, Kind kind, JsonNode object) {
        this.api = api;
        this.kind = kind;
        this.object = object;
        this.path = kind.collection(at(".metadata.namespace")) + "/" + at(".metadata.name");
    }

    String at(String fieldPath) {
        return Values.at(object, fieldPath);
    }

    JsonNode json() {
        return object;
    }

    String annotation(String key) {
        return Json.text(object, "metadata", "annotations", key);
    }

    boolean isDeleting() {
        return object.path("metadata").has("deletionTimestamp");
    }

    void update(String manager, String yaml, Object... values) {
        object = api.patch(path, manager, Values.yaml(yaml.formatted(values)));
    }

    void annotate(String manager, String key, String value) {
        update(manager, "metadata: {annotations: {%s: '%s'}}", key, value);
    }

    /** A forced server-side apply of the fields in {@code body}. */
    void apply(String manager, ObjectNode body) {
        body.put("apiVersion", kind.apiVersion()).put("kind", kind.kind());
        body.withObjectProperty("metadata").put("name", at(".metadata.name")).put("uid", at(".metadata.uid"));
        object = api.apply(path, manager, body);
    }

    void report(String manager, String yaml, Object... values) {
        object = api.patch(path + "/status", manager, Values.yaml("status: " + yaml.formatted(values)));
    }

    boolean hasFinalizer(String name) {
        return finalizers().anyMatch(name::equals);
    }

    void finalizer(String manager, String name, boolean present) {
        if (hasFinalizer(name) != present) {
            List<String> names = Stream.concat(finalizers(), Stream.of(name))
                    .filter(each -> present || !each.equals(name))
                    .toList();
            update(
                    manager,
                    "metadata: {resourceVersion: '%s', finalizers: %s}",
                    at(".metadata.resourceVersion"),
                    names);
        }
    }

    private Stream<String> finalizers() {
        return object.path("metadata").path("finalizers").valueStream().map(JsonNode::asString);
    }
}

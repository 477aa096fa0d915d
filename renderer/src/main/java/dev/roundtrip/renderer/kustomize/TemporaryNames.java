package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Gives hooks a temporary name during a build. Kustomize refuses an object without a name and two objects with the same
 * name, and both are normal for hooks.
 */
final class TemporaryNames {
    private static final String REAL_NAME = "roundtrip.dev/real-name";

    private int given;

    /** Names the documents that have only {@code generateName}, and returns whether there were any. */
    boolean nameNameless(List<JsonNode> documents) {
        int before = given;
        for (JsonNode document : documents) {
            if (Json.text(document, "metadata", "name").isEmpty()
                    && !Json.text(document, "metadata", "generateName").isEmpty()) {
                rename(document, Json.text(document, "metadata", "generateName"));
            }
        }
        return given > before;
    }

    /** Renames hooks that share a name with another object, so that a patch for that name finds the other object. */
    void renameClashingHooks(List<JsonNode> documents) {
        Set<ObjectKey> taken = new HashSet<>();
        documents.stream()
                .filter(document -> Manifest.hookEventsOf(document).isEmpty())
                .map(ObjectKey::of)
                .forEach(taken::add);
        for (JsonNode document : documents) {
            if (!Manifest.hookEventsOf(document).isEmpty() && !taken.add(ObjectKey.of(document))) {
                rename(document, Json.text(document, "metadata", "name") + "-");
            }
        }
    }

    private void rename(JsonNode document, String prefix) {
        if (document.path("metadata") instanceof ObjectNode metadata) {
            ObjectNode annotations =
                    metadata.path("annotations") instanceof ObjectNode some ? some : metadata.putObject("annotations");
            annotations.put(REAL_NAME, Json.text(metadata, "name"));
            metadata.put("name", prefix + "stand-in-" + ++given);
        }
    }

    static void restore(JsonNode document) {
        if (document.path("metadata") instanceof ObjectNode metadata
                && metadata.path("annotations") instanceof ObjectNode annotations
                && annotations.has(REAL_NAME)) {
            String name = Json.text(annotations.remove(REAL_NAME));
            if (name.isEmpty()) {
                metadata.remove("name");
            } else {
                metadata.put("name", name);
            }
        }
    }
}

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
 * Kustomize refuses an object with no name and two with the same, and a hook can be either. It gets another name for
 * the length of one build.
 */
final class TemporaryNames {
    private static final String REAL_NAME = "roundtrip.dev/real-name";

    private int given;

    /** Names those of {@code documents} that have only {@code generateName}, and tells whether there were any. */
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

    /** Renames the hooks whose names are taken, so that a patch finds the object that stays. */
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

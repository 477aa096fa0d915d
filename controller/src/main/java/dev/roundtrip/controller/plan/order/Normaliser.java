package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.diff.JsonValues;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.write.DuplicateItems;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a rendered manifest into the one that is applied and remembered. */
public final class Normaliser {
    /** @param fault why the manifest cannot be applied, or the empty string. It quotes no value */
    public record Result(Manifest manifest, List<String> notices, String fault) {}

    private Normaliser() {}

    /** @param namespace the default namespace. Empty for a cluster-scoped kind, which removes any namespace */
    public static Result normalise(Manifest rendered, String namespace) {
        ObjectNode object = rendered.tree();
        Optional<String> inMetadata = placeIn(object, namespace);
        Optional<String> inData = rendered.key().isSecret() ? foldStringData(object) : Optional.empty();
        DuplicateItems.Result folded = DuplicateItems.fold(object, CloudKinds.isCustom(ObjectKey.of(object)));
        Manifest manifest = Manifest.of(object);
        String error = inData.or(() -> inMetadata).orElse(folded.fault());
        return new Result(manifest.equals(rendered) ? rendered : manifest, folded.notices(), error);
    }

    /** Returns what is wrong with the metadata, if anything. */
    private static Optional<String> placeIn(ObjectNode object, String namespace) {
        ObjectNode metadata = object.withObjectProperty("metadata").remove(ObjectContent.SERVER_METADATA);
        if (namespace.isEmpty()) {
            metadata.remove("namespace");
        } else if (Json.text(metadata, "namespace").isEmpty()) {
            metadata.put("namespace", namespace);
        }
        if (metadata.path("annotations") instanceof ObjectNode annotations) {
            annotations.remove(List.of(ObjectContent.LAST_APPLIED, MetadataKeys.SYNC));
        }
        Optional<String> error = Optional.empty();
        for (String map : List.of("annotations", "labels")) {
            if (JsonValues.isBlank(metadata.path(map))) {
                metadata.remove(map);
            } else if (!metadata.path(map).isObject()) {
                error = Optional.of(".metadata." + map + " is not a map: write it as key: value lines");
            }
        }
        return error;
    }

    /** Applying stringData would leave the keys of data without an owner, so a key that Git drops would stay. */
    private static Optional<String> foldStringData(ObjectNode object) {
        for (String map : List.of("data", "stringData")) {
            if (!JsonValues.isBlank(object.path(map)) && !object.path(map).isObject()) {
                return Optional.of("." + map + " is not a map: write it as key: value lines");
            }
            for (Map.Entry<String, JsonNode> entry : object.path(map).properties()) {
                if (!entry.getValue().isString() && !entry.getValue().isNull()) {
                    return Optional.of(
                            "the value of " + FieldPath.of(map, entry.getKey()) + " is not a string: quote it");
                }
            }
        }
        ObjectNode data = Json.object();
        // Base64 may be wrapped over lines. The API server accepts that, but returns it unwrapped.
        object.path("data")
                .forEachEntry((key, value) -> data.put(key, Json.text(value).replaceAll("[\\r\\n]", "")));
        for (Map.Entry<String, JsonNode> entry : object.path("stringData").properties()) {
            byte[] value = Json.text(entry.getValue()).getBytes(StandardCharsets.UTF_8);
            data.put(entry.getKey(), Base64.getEncoder().encodeToString(value));
        }
        object.remove(List.of("data", "stringData"));
        if (!data.isEmpty()) {
            object.set("data", data);
        }
        return Optional.empty();
    }
}

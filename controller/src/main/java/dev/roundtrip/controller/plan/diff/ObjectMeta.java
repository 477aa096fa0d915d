package dev.roundtrip.controller.plan.diff;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.renderer.manifest.Json;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads the metadata of a raw object. A missing string is empty. */
public final class ObjectMeta {
    private ObjectMeta() {}

    public static String uid(JsonNode object) {
        return Json.text(object, "metadata", "uid");
    }

    public static String resourceVersion(JsonNode object) {
        return Json.text(object, "metadata", "resourceVersion");
    }

    public static String annotation(JsonNode object, String name) {
        return Json.text(object, "metadata", "annotations", name);
    }

    /** The GitSync that the object is annotated with, as {@code namespace/name}. */
    public static String gitSync(JsonNode object) {
        return annotation(object, MetadataKeys.SYNC);
    }

    public static Stream<JsonNode> managedFields(JsonNode object) {
        return object.path("metadata").path("managedFields").valueStream();
    }

    public static Stream<JsonNode> ownerReferences(JsonNode object) {
        return object.path("metadata").path("ownerReferences").valueStream();
    }
}

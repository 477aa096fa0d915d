package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Creates namespaces that no manifest declares. They are not managed, and never deleted. */
public final class Namespaces {
    private Namespaces() {}

    /** If a tenant is forbidden to get the namespace, it is assumed to exist. */
    public static boolean isMissing(ApiServer api, String name) {
        return ApiException.unless(ApiException::isForbidden, () -> api.find(ApiResource.NAMESPACES.path("", name)))
                .map(Optional::isEmpty)
                .orElse(false);
    }

    public static void ensure(ApiServer api, String name) {
        if (isMissing(api, name)) {
            ObjectNode namespace = Json.object();
            namespace.putObject("metadata").put("name", name);
            createIfAbsent(api, ApiResource.NAMESPACES.path(""), namespace);
        }
    }

    public static void createIfAbsent(ApiServer api, String collection, ObjectNode object) {
        var _ = ApiException.unless(ApiException::isConflict, () -> api.create(collection, object));
    }
}

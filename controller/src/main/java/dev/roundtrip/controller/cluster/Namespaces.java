package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.node.ObjectNode;

/** Makes namespaces that no manifest declares. They are not managed, and never deleted. */
public final class Namespaces {
    private Namespaces() {}

    /** A tenant may not look at namespaces, and then its namespace is taken to exist. */
    public static boolean isMissing(ApiServer api, String name) {
        try {
            return api.find(ApiResource.NAMESPACES.path("", name)).isEmpty();
        } catch (ApiException e) {
            if (e.isForbidden()) {
                return false;
            }
            throw e;
        }
    }

    public static void ensure(ApiServer api, String name) {
        if (isMissing(api, name)) {
            ObjectNode namespace = Json.object();
            namespace.putObject("metadata").put("name", name);
            createIfAbsent(api, ApiResource.NAMESPACES.path(""), namespace);
        }
    }

    public static void createIfAbsent(ApiServer api, String collection, ObjectNode object) {
        try {
            api.create(collection, object);
        } catch (ApiException e) {
            if (!e.isConflict()) {
                throw e;
            }
        }
    }
}

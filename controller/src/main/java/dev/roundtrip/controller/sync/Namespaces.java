package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.node.ObjectNode;

/** Makes namespaces that no manifest declares. They are not managed, and never deleted. */
final class Namespaces {
    private Namespaces() {}

    /** A tenant may not look at namespaces, and then its namespace is taken to exist. */
    static boolean isMissing(ApiServer api, String name) {
        try {
            return api.find(Resource.NAMESPACES.path("", name)).isEmpty();
        } catch (ApiException e) {
            if (e.isForbidden()) {
                return false;
            }
            throw e;
        }
    }

    static void ensure(ApiServer api, String name) {
        if (isMissing(api, name)) {
            ObjectNode namespace = Json.object();
            namespace.putObject("metadata").put("name", name);
            createIfAbsent(api, Resource.NAMESPACES.path(""), namespace);
        }
    }

    static void createIfAbsent(ApiServer api, String collection, ObjectNode object) {
        try {
            api.create(collection, object);
        } catch (ApiException e) {
            if (!e.isConflict()) {
                throw e;
            }
        }
    }
}

package dev.roundtrip.controller.user;

import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.renderer.manifest.ObjectKey;

/** One object that a person names. */
public record NamedObject(Resource resource, ObjectKey key) {
    String path() {
        return resource.path(key);
    }

    Failure missing() {
        return new Failure("there is no " + key + ". Check the name"
                + (resource.namespaced() ? ", or give --object-namespace" : ""));
    }
}

package dev.roundtrip.controller.cluster.watch;

import dev.roundtrip.controller.cluster.ResourceVersions;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the server said of one object at one resource version.
 *
 * @param object the whole object; if it is gone, its last state where a watch saw that
 */
public record ObjectEvent(
        ObjectKey key, String version, @Nullable Manifest object, boolean gone) {
    public static ObjectEvent of(ObjectNode object) {
        return of(object, false);
    }

    static ObjectEvent of(ObjectNode object, boolean gone) {
        Manifest manifest = Manifest.of(object);
        return new ObjectEvent(manifest.key(), Json.text(object, "metadata", "resourceVersion"), manifest, gone);
    }

    /** The object, unless it is gone. */
    public @Nullable Manifest live() {
        return gone ? null : object;
    }

    /**
     * Whether this tells anything new to someone who has seen {@code seen} in the same era: see {@code EtcdRestoreDetector}. Of
     * versions that have no order, any other counts as newer.
     */
    public boolean isAfter(String seen) {
        return ResourceVersions.areOrdered(version, seen)
                ? ResourceVersions.precedes(seen, version)
                : version.isEmpty() || !version.equals(seen);
    }
}

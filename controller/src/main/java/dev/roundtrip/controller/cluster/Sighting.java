package dev.roundtrip.controller.cluster;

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
public record Sighting(
        ObjectKey key, String version, @Nullable Manifest object, boolean gone) {
    public static Sighting of(ObjectNode object) {
        return of(object, false);
    }

    static Sighting of(ObjectNode object, boolean gone) {
        Manifest manifest = Manifest.of(object);
        return new Sighting(manifest.key(), Json.text(object, "metadata", "resourceVersion"), manifest, gone);
    }

    /** The object, unless it is gone. */
    public @Nullable Manifest live() {
        return gone ? null : object;
    }

    /**
     * Whether this tells anything new to someone who has seen {@code seen} in the same era: see {@link Continuity}. Of
     * versions that have no order, any other counts as newer.
     */
    public boolean isAfter(String seen) {
        return Versions.areOrdered(version, seen)
                ? Versions.precedes(seen, version)
                : version.isEmpty() || !version.equals(seen);
    }
}

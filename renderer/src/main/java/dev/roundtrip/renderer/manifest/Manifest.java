package dev.roundtrip.renderer.manifest;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An immutable Kubernetes object. It is held as sorted JSON bytes, which take a quarter of a tree's memory. */
public final class Manifest {
    private final ObjectKey key;
    private final String apiVersion;
    private final byte[] json;

    private Manifest(JsonNode object) {
        this.key = ObjectKey.of(object);
        this.apiVersion = Json.text(object, "apiVersion").intern();
        this.json = Json.bytes(object);
    }

    public static Manifest of(ObjectNode object) {
        return new Manifest(object);
    }

    public ObjectKey key() {
        return key;
    }

    public String apiVersion() {
        return apiVersion;
    }

    /** A fresh tree, which the caller may change. */
    public ObjectNode tree() {
        return (ObjectNode) Json.parse(json);
    }

    public byte[] json() {
        return json.clone();
    }

    public int size() {
        return json.length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Manifest manifest && Arrays.equals(json, manifest.json);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    /** Only the key, since the content may be secret. */
    @Override
    public String toString() {
        return key.toString();
    }
}

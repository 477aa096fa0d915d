package dev.roundtrip.renderer.manifest;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An immutable Kubernetes object. It is held as sorted JSON bytes, which take a quarter of a tree's memory. */
public final class Manifest {
    public static final String LOCAL_CONFIG = "config.kubernetes.io/local-config";

    private final ObjectKey key;
    private final String apiVersion;
    private final String hookEvents;
    private final boolean localConfig;
    private final byte[] json;

    /** A copy of the array's length. Each deploy sums all sizes, and reading each array would be a cache miss. */
    private final int size;

    private Manifest(JsonNode object) {
        this.key = ObjectKey.of(object);
        this.apiVersion = Json.text(object, "apiVersion").intern();
        this.hookEvents = hookEventsOf(object).intern();
        this.localConfig = isLocalConfig(object);
        this.json = Json.bytes(object);
        this.size = json.length;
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

    /** The values of Helm's and Argo CD's hook annotations as they are written; empty for an object that is no hook. */
    public String hookEvents() {
        return hookEvents;
    }

    public static String hookEventsOf(JsonNode object) {
        JsonNode annotations = object.path("metadata").path("annotations");
        return (Json.text(annotations, "helm.sh/hook") + " " + Json.text(annotations, "argocd.argoproj.io/hook"))
                .strip();
    }

    /** Whether it is marked as input for tools, and not for the cluster. */
    public boolean isLocalConfig() {
        return localConfig;
    }

    /** As for Kustomize, every value but {@code false} counts. */
    public static boolean isLocalConfig(JsonNode object) {
        JsonNode mark = object.path("metadata").path("annotations").path(LOCAL_CONFIG);
        return !mark.isMissingNode() && !mark.asString("").equals("false");
    }

    /** A fresh tree, which the caller may change. */
    public ObjectNode tree() {
        return (ObjectNode) Json.parse(json);
    }

    public byte[] json() {
        return json.clone();
    }

    /** Whether some ASCII text occurs anywhere in the JSON. This is much cheaper than parsing. */
    public boolean mentions(String text) {
        return new String(json, StandardCharsets.ISO_8859_1).contains(text);
    }

    public int size() {
        return size;
    }

    /** A guess at the bytes of heap that {@link #tree} takes. */
    public long treeSize() {
        long guess = size;
        for (int i = 1; i < size; i++) {
            boolean afterValue = json[i - 1] == '"' || json[i - 1] == '}' || json[i - 1] <= '9';
            guess += json[i] == '{' || json[i] == '[' ? 100 : json[i] == ',' && afterValue ? 60 : 0;
        }
        return guess;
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

package dev.roundtrip.renderer.manifest;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What identifies an object. It has no API version, since one object is served under several.
 *
 * @param group empty for the core group
 * @param namespace empty for a cluster-scoped object, or for a manifest that names none
 */
public record ObjectKey(String group, String kind, String namespace, String name) implements Comparable<ObjectKey> {
    private static final Comparator<ObjectKey> ORDER = Comparator.comparing(ObjectKey::namespace)
            .thenComparing(ObjectKey::kind)
            .thenComparing(ObjectKey::group)
            .thenComparing(ObjectKey::name);

    /** Interns the parts, which saves memory and speeds up comparisons. */
    public static ObjectKey of(JsonNode object) {
        return new ObjectKey(
                groupOf(Json.text(object, "apiVersion")).intern(),
                Json.text(object, "kind").intern(),
                Json.text(object, "metadata", "namespace").intern(),
                Json.text(object, "metadata", "name").intern());
    }

    public static String groupOf(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    public boolean is(String group, String kind) {
        return this.kind.equals(kind) && this.group.equals(group);
    }

    public boolean isSecret() {
        return is("", "Secret");
    }

    /**
     * Written by hand, like {@link #hashCode}: a deploy looks up every key, and C1 compiles a record's default to slow
     * code.
     */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ObjectKey key
                && name.equals(key.name)
                && is(key.group, key.kind)
                && namespace.equals(key.namespace);
    }

    @Override
    public int hashCode() {
        return (name.hashCode() * 1021 + kind.hashCode()) * 1021 + namespace.hashCode();
    }

    @Override
    public int compareTo(ObjectKey other) {
        return ORDER.compare(this, other);
    }

    /** The form for messages, such as {@code Deployment shop/web}. */
    @Override
    public String toString() {
        return kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name);
    }
}

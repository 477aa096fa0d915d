package dev.roundtrip.controller.plan.restore;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A reference from a Crossplane composite to a composed resource, or from a claim to its composite. */
public record ComposedRef(String apiVersion, String kind, String namespace, String name) {
    /** Where a composite of version 2, a composite of version 1 and a claim keep their references. */
    static final List<FieldPath> PLACES = List.of(
            FieldPath.of("spec", "crossplane", "resourceRefs"),
            FieldPath.of("spec", "resourceRefs"),
            FieldPath.of("spec", "resourceRef"));

    public static List<ComposedRef> of(Manifest parent) {
        if (!CloudKinds.isCustom(parent.key()) || !parent.mentions("\"resourceRef")) {
            return List.of();
        }
        JsonNode tree = parent.tree();
        // Crossplane confines a namespaced composite to its own namespace, whatever a reference says.
        String home = parent.key().namespace();
        return PLACES.stream()
                // Other projects also have a resourceRef, which points to an object that they do not own.
                .filter(place -> place.lastField().equals("resourceRefs") || CloudKinds.isCloud(tree))
                .map(place -> place.get(tree))
                .flatMap(found -> found.isArray() ? found.valueStream() : Stream.of(found))
                .map(ref -> new ComposedRef(
                        Json.text(ref, "apiVersion"),
                        Json.text(ref, "kind"),
                        home.isEmpty() ? Json.text(ref, "namespace") : home,
                        Json.text(ref, "name")))
                .filter(ref -> !ref.apiVersion.isEmpty() && !ref.kind.isEmpty() && !ref.name.isEmpty())
                .toList();
    }

    public String group() {
        return ObjectKey.groupOf(apiVersion);
    }

    public ObjectKey key(boolean namespaced) {
        return new ObjectKey(group(), kind, namespaced ? namespace : "", name);
    }
}

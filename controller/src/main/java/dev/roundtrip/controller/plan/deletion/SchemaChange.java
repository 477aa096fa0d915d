package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds the versions and fields that a new CustomResourceDefinition removes from the installed one. */
public final class SchemaChange {
    private static final String PRESERVE = "x-kubernetes-preserve-unknown-fields";
    private static final Set<String> IMPLICIT = Set.of("apiVersion", "kind", "metadata");

    private final Map<String, JsonNode> before;
    private final Map<String, JsonNode> after;
    private final Set<String> stored;

    public SchemaChange(JsonNode installed, JsonNode wanted) {
        before = servedSchemas(installed);
        after = servedSchemas(wanted);
        stored = installed
                .at("/status/storedVersions")
                .valueStream()
                .map(JsonNode::asString)
                .collect(Collectors.toSet());
        // A version that is listed but not served is still read from storage and converted.
        wanted.at("/spec/versions").forEach(version -> stored.remove(Json.text(version, "name")));
    }

    /** The served versions that the change removes or narrows. Their stored objects have to be checked. */
    public List<String> versionsAtRisk() {
        return before.entrySet().stream()
                .filter(version -> {
                    JsonNode next = after.get(version.getKey());
                    return next == null || narrows(version.getValue(), next);
                })
                .map(Map.Entry::getKey)
                .toList();
    }

    /** What an object would lose. It must have been read at one of {@link #versionsAtRisk}. */
    public Optional<String> lossOf(JsonNode object) {
        String apiVersion = Json.text(object, "apiVersion");
        String version = apiVersion.substring(apiVersion.indexOf('/') + 1);
        JsonNode schema = after.get(version);
        if (schema != null) {
            return firstPruned(object, schema, FieldPath.ROOT).map(path -> "the field " + path);
        }
        boolean used = stored.contains(version)
                || ObjectMeta.managedFields(object)
                        .anyMatch(entry -> Json.text(entry, "apiVersion").equals(apiVersion));
        return used ? Optional.of("the version " + version) : Optional.empty();
    }

    private static Map<String, JsonNode> servedSchemas(JsonNode crd) {
        Map<String, JsonNode> schemas = new TreeMap<>();
        for (JsonNode version : crd.at("/spec/versions")) {
            if (version.path("served").asBoolean(false)) {
                schemas.put(Json.text(version, "name"), version.at("/schema/openAPIV3Schema"));
            }
        }
        return schemas;
    }

    /** Whether the schema {@code next} may prune a field that the schema {@code old} keeps. */
    private static boolean narrows(JsonNode old, JsonNode next) {
        if (old.isMissingNode() || old.equals(next)) {
            return false;
        }
        boolean open = preserves(next);
        return next.isMissingNode()
                || preserves(old)
                || old.path("properties").properties().stream().anyMatch(field -> {
                    JsonNode child = childOf(next, field.getKey());
                    return !(open && child.isMissingNode()) && narrows(field.getValue(), child);
                })
                || Stream.of("items", "additionalProperties")
                        .anyMatch(part -> !(open && !next.has(part)) && narrows(old.path(part), next.path(part)));
    }

    /** Follows the API server's pruning of unknown fields. */
    private static Optional<FieldPath> firstPruned(JsonNode value, JsonNode schema, FieldPath path) {
        if (value.isArray() && schema.has("items")) {
            return IntStream.range(0, value.size())
                    .mapToObj(i -> firstPruned(value.path(i), schema.path("items"), path.child(new Step.Index(i))))
                    .flatMap(Optional::stream)
                    .findFirst();
        }
        boolean resource = path.length() == 0
                || schema.path("x-kubernetes-embedded-resource").asBoolean(false);
        return value.properties().stream()
                .filter(field -> !(resource && IMPLICIT.contains(field.getKey())))
                .flatMap(field -> {
                    JsonNode child = childOf(schema, field.getKey());
                    FieldPath at = path.field(field.getKey());
                    if (child.isMissingNode()) {
                        return preserves(schema) ? Stream.empty() : Stream.of(at);
                    }
                    return firstPruned(field.getValue(), child, at).stream();
                })
                .findFirst();
    }

    private static JsonNode childOf(JsonNode schema, String field) {
        JsonNode named = schema.path("properties").path(field);
        return named.isMissingNode() ? schema.path("additionalProperties") : named;
    }

    private static boolean preserves(JsonNode schema) {
        return schema.path(PRESERVE).asBoolean(false);
    }
}

package dev.roundtrip.controller.plan.restore;

import dev.roundtrip.controller.plan.diff.JsonTrees;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.writeback.secret.SecretDigests;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides which recorded fields a restore copies: none that is cluster-specific, redacted or controls Roundtrip. */
final class PortableFields {
    private static final Set<String> NEVER = Set.of("apiVersion", "kind", "status", "stringData");

    /** Field names, at any depth. */
    private static final Set<String> CLUSTER_SPECIFIC = Set.of(
            "uid",
            "resourceVersion",
            "caBundle",
            "clusterIP",
            "clusterIPs",
            "nodePort",
            "healthCheckNodePort",
            "nodeName",
            "controller-uid");

    /** Prefixes of label and annotation keys. */
    private static final List<String> CLUSTER_SPECIFIC_PREFIXES = List.of(
            "roundtrip.dev/",
            "kustomize.toolkit.fluxcd.io/",
            "crossplane.io/external-create-",
            "batch.kubernetes.io/",
            "kubernetes.io/service-account.uid",
            "kubectl.kubernetes.io/");

    private PortableFields() {}

    static boolean allows(JsonNode object, FieldPath path) {
        List<Step> steps = path.steps();
        if (steps.isEmpty()
                || !(steps.getFirst() instanceof Step.Field(String top))
                || NEVER.contains(top)
                || !steps.stream().allMatch(step -> step instanceof Step.Field || step instanceof Step.Item)
                || SecretDigests.occursIn(path.toString())) {
            return false;
        }
        if (top.equals("metadata")
                && !(steps.size() == 3
                        && Set.of("labels", "annotations")
                                .contains(path.parent().lastField()))) {
            return false;
        }
        ObjectKey key = ObjectKey.of(object);
        boolean filledByKubernetes = (object.has("aggregationRule") && top.equals("rules"))
                || (key.is("", "ServiceAccount") && top.equals("secrets"));
        return !filledByKubernetes
                && !SpecialFields.isTiedToInstance(object, path)
                && !SpecialFields.isExempt(key, path)
                && steps.stream()
                        .noneMatch(step -> step instanceof Step.Field field && isClusterSpecific(field.name()));
    }

    /** A copy of a value without its cluster-specific fields, or {@link Json#ABSENT} if it contains a digest. */
    static JsonNode value(JsonNode value) {
        if (value.isMissingNode() || SecretDigests.occursIn(Json.print(value))) {
            return Json.ABSENT;
        }
        JsonNode copy = value.deepCopy();
        removeClusterSpecific(copy);
        return copy;
    }

    /** The part of a recorded object that may be created in another cluster. */
    static ObjectNode object(ObjectNode recorded) {
        ObjectNode body = Json.object();
        for (String place : List.of(".apiVersion", ".kind", ".metadata.name", ".metadata.namespace")) {
            JsonTrees.copy(recorded, body, FieldPath.parse(place));
        }
        fill(recorded, body, FieldPath.ROOT);
        return body;
    }

    private static void fill(ObjectNode recorded, ObjectNode body, FieldPath path) {
        JsonNode node = path.get(recorded);
        if (node.isObject() && !node.isEmpty()) {
            node.propertyNames().forEach(name -> fill(recorded, body, path.field(name)));
        } else if (allows(recorded, path)) {
            path.set(body, value(node));
        }
    }

    private static void removeClusterSpecific(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove(object.propertyNames().stream()
                    .filter(PortableFields::isClusterSpecific)
                    .toList());
        }
        node.forEach(PortableFields::removeClusterSpecific);
    }

    private static boolean isClusterSpecific(String name) {
        return CLUSTER_SPECIFIC.contains(name)
                || CLUSTER_SPECIFIC_PREFIXES.stream().anyMatch(name::startsWith);
    }
}

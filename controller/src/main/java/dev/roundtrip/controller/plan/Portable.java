package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.writeback.secret.Digests;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Which recorded fields may go to another cluster: none that is tied to the old one, steers Roundtrip or is a digest. */
final class Portable {
    private static final Set<String> NEVER = Set.of("apiVersion", "kind", "status", "stringData");

    /** Wherever they occur. */
    private static final Set<String> TIED = Set.of(
            "uid",
            "resourceVersion",
            "caBundle",
            "clusterIP",
            "clusterIPs",
            "nodePort",
            "healthCheckNodePort",
            "nodeName",
            "controller-uid");

    /** Of labels and annotations. */
    private static final List<String> TIED_PREFIXES = List.of(
            "roundtrip.dev/",
            "kustomize.toolkit.fluxcd.io/",
            "crossplane.io/external-create-",
            "batch.kubernetes.io/",
            "kubernetes.io/service-account.uid",
            "kubectl.kubernetes.io/");

    private Portable() {}

    static boolean allows(JsonNode object, FieldPath path) {
        List<Step> steps = path.steps();
        if (steps.isEmpty()
                || !(steps.getFirst() instanceof Step.Field(String top))
                || NEVER.contains(top)
                || !steps.stream().allMatch(step -> step instanceof Step.Field || step instanceof Step.Item)
                || Digests.occursIn(path.toString())) {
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
                && !Fields.isTiedToInstance(object, path)
                && !Fields.isExempt(key, path)
                && steps.stream().noneMatch(step -> step instanceof Step.Field field && isTied(field.name()));
    }

    /** A copy of a value without its tied parts, or {@link Json#ABSENT} if there is a digest in it. */
    static JsonNode value(JsonNode value) {
        if (value.isMissingNode() || Digests.occursIn(Json.print(value))) {
            return Json.ABSENT;
        }
        JsonNode copy = value.deepCopy();
        untie(copy);
        return copy;
    }

    /** All of a recorded object that may be created elsewhere. */
    static ObjectNode object(ObjectNode recorded) {
        ObjectNode body = Json.object();
        for (String place : List.of(".apiVersion", ".kind", ".metadata.name", ".metadata.namespace")) {
            Trees.copy(recorded, body, FieldPath.parse(place));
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

    private static void untie(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove(
                    object.propertyNames().stream().filter(Portable::isTied).toList());
        }
        node.forEach(Portable::untie);
    }

    private static boolean isTied(String name) {
        return TIED.contains(name) || TIED_PREFIXES.stream().anyMatch(name::startsWith);
    }
}

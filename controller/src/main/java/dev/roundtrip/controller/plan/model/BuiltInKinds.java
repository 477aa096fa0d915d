package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The kinds that Kubernetes itself serves. Some {@code k8s.io} groups, like the Gateway API's, come from CRDs. */
public final class BuiltInKinds {
    private static final Set<String> GROUPS = Set.of(
            "",
            "apps",
            "autoscaling",
            "batch",
            "policy",
            "admissionregistration.k8s.io",
            "apiextensions.k8s.io",
            "apiregistration.k8s.io",
            "certificates.k8s.io",
            "coordination.k8s.io",
            "discovery.k8s.io",
            "events.k8s.io",
            "flowcontrol.apiserver.k8s.io",
            "networking.k8s.io",
            "node.k8s.io",
            "rbac.authorization.k8s.io",
            "resource.k8s.io",
            "scheduling.k8s.io",
            "storage.k8s.io");

    private BuiltInKinds() {}

    public static boolean has(ObjectKey key) {
        return GROUPS.contains(key.group());
    }

    /** The spec of the Pods that a workload runs, or {@link Json#ABSENT} for any other object. */
    public static JsonNode podSpecOf(JsonNode object) {
        ObjectKey key = ObjectKey.of(object);
        String pointer = switch (key.kind()) {
            case "Pod" -> "/spec";
            case "CronJob" -> "/spec/jobTemplate/spec/template/spec";
            default -> "/spec/template/spec";
        };
        return isWorkload(key) ? object.at(pointer) : Json.ABSENT;
    }

    public static boolean isWorkload(ObjectKey key) {
        return Set.of("apps", "batch").contains(key.group())
                || key.is("", "Pod")
                || key.is("", "ReplicationController");
    }

    /** Whether deleting an object of this kind deletes all objects in it, or of the kind that it defines. */
    public static boolean isDefinition(ObjectKey key) {
        return key.is("", "Namespace") || key.is("apiextensions.k8s.io", "CustomResourceDefinition");
    }
}

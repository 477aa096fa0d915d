package dev.roundtrip.controller.plan.order;

import dev.roundtrip.renderer.manifest.ObjectKey;

/** The order of a deploy. Objects of one stage are written together, and deleting runs backwards. */
public enum Stage {
    DEFINITIONS,
    CONFIGURATION,
    /** After the roles, since binding a role that does not exist yet takes a right that tenants lack. */
    BINDINGS,
    REST,
    /** Last, since until their servers run they would refuse everything else. */
    WEBHOOKS;

    public static Stage of(ObjectKey key) {
        return switch (key.group() + "/" + key.kind()) {
            case "apiextensions.k8s.io/CustomResourceDefinition", "/Namespace" -> DEFINITIONS;
            case "/ConfigMap",
                    "/Secret",
                    "/ServiceAccount",
                    "/ResourceQuota",
                    "/LimitRange",
                    "/PersistentVolume",
                    "/PersistentVolumeClaim",
                    "rbac.authorization.k8s.io/Role",
                    "rbac.authorization.k8s.io/ClusterRole",
                    "scheduling.k8s.io/PriorityClass",
                    "storage.k8s.io/StorageClass",
                    "networking.k8s.io/IngressClass",
                    "node.k8s.io/RuntimeClass" -> CONFIGURATION;
            case "rbac.authorization.k8s.io/RoleBinding", "rbac.authorization.k8s.io/ClusterRoleBinding" -> BINDINGS;
            default -> key.group().equals("admissionregistration.k8s.io") ? WEBHOOKS : REST;
        };
    }
}

package dev.roundtrip.controller.plan.order;

import dev.roundtrip.renderer.manifest.ObjectKey;

/** The order of a deploy. Objects of one stage are written together, and deletion uses the reverse order. */
public enum Stage {
    DEFINITIONS,
    CONFIGURATION,
    /** After the roles, because binding a role that does not exist yet needs a permission that tenants lack. */
    BINDINGS,
    REST,
    /** Last, because they would reject everything else until their servers run. */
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

package dev.roundtrip.e2e.harness;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Locale;

/** Where the API server and the state branch keep objects of one kind. */
public record Kind(String apiVersion, String kind, String plural, boolean namespaced) {
    public static final Kind CONFIG_MAP = namespaced("v1", "ConfigMap");
    public static final Kind SECRET = namespaced("v1", "Secret");
    public static final Kind SERVICE = namespaced("v1", "Service");
    public static final Kind SERVICE_ACCOUNT = namespaced("v1", "ServiceAccount");
    public static final Kind POD = namespaced("v1", "Pod");
    public static final Kind EVENT = namespaced("v1", "Event");
    public static final Kind QUOTA = namespaced("v1", "ResourceQuota");
    public static final Kind CLAIM = namespaced("v1", "PersistentVolumeClaim");
    public static final Kind NAMESPACE = clusterWide("v1", "Namespace");
    public static final Kind DEPLOYMENT = namespaced("apps/v1", "Deployment");
    public static final Kind STATEFUL_SET = namespaced("apps/v1", "StatefulSet");
    public static final Kind JOB = namespaced("batch/v1", "Job");
    public static final Kind HPA = namespaced("autoscaling/v2", "HorizontalPodAutoscaler");
    public static final Kind ROLE = namespaced("rbac.authorization.k8s.io/v1", "Role");
    public static final Kind CLUSTER_ROLE = clusterWide("rbac.authorization.k8s.io/v1", "ClusterRole");
    public static final Kind CRD = clusterWide("apiextensions.k8s.io/v1", "CustomResourceDefinition");
    public static final Kind API_SERVICE = clusterWide("apiregistration.k8s.io/v1", "APIService");
    public static final Kind GIT_SYNC = namespaced("roundtrip.dev/v1alpha1", "GitSync");

    /** A kind whose plural only adds an s. */
    public static Kind namespaced(String apiVersion, String kind) {
        return new Kind(apiVersion, kind, kind.toLowerCase(Locale.ROOT) + "s", true);
    }

    public static Kind clusterWide(String apiVersion, String kind) {
        return new Kind(apiVersion, kind, kind.toLowerCase(Locale.ROOT) + "s", false);
    }

    public String group() {
        return ObjectKey.groupOf(apiVersion);
    }

    public String collection(String namespace) {
        return (group().isEmpty() ? "/api/" : "/apis/")
                + apiVersion
                + (namespaced ? "/namespaces/" + namespace : "")
                + "/" + plural;
    }

    String stateFolder(String namespace) {
        return (namespaced ? namespace : "_cluster")
                + "/" + kind.toLowerCase(Locale.ROOT)
                + (group().isEmpty() ? "" : "." + group());
    }
}

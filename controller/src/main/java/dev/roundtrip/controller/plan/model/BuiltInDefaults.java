package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.diff.JsonValues;
import dev.roundtrip.controller.plan.write.DerivedDefaults;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The most common defaults of the built-in kinds. A client that creates an object without server-side apply owns its
 * defaults too, and adoption would otherwise list them all as that client's fields.
 */
public final class BuiltInDefaults {
    /** Keyed by a field's name, or by {@code parent.name}. */
    private static final JsonNode VALUES = Json.parse("""
            {"apiVersion": ["v1"], "backoffLimit": [6], "completionMode": ["NonIndexed"], "completions": [1],
             "concurrencyPolicy": ["Allow"], "defaultMode": [420], "dnsPolicy": ["ClusterFirst"],
             "enableServiceLinks": [true], "externalTrafficPolicy": ["Cluster"], "failedJobsHistoryLimit": [1],
             "failureThreshold": [3], "imagePullPolicy": ["Always", "IfNotPresent"], "internalTrafficPolicy": ["Cluster"],
             "maxSurge": ["25%", 0], "maxUnavailable": ["25%", 1], "parallelism": [1], "periodSeconds": [10],
             "podManagementPolicy": ["OrderedReady"], "podReplacementPolicy": ["TerminatingOrFailed"],
             "progressDeadlineSeconds": [600], "protocol": ["TCP"], "replicas": [1], "restartPolicy": ["Always"],
             "revisionHistoryLimit": [10], "scheme": ["HTTP"], "schedulerName": ["default-scheduler"],
             "sessionAffinity": ["None"], "successThreshold": [1], "successfulJobsHistoryLimit": [3],
             "terminationGracePeriodSeconds": [30], "terminationMessagePath": ["/dev/termination-log"],
             "terminationMessagePolicy": ["File"], "timeoutSeconds": [1, 10800], "type": ["RollingUpdate", "ClusterIP", "Opaque"],
             "volumeMode": ["Filesystem"], "apiGroup": ["rbac.authorization.k8s.io"], "scope": ["*"],
             "kind": ["PersistentVolumeClaim"], "phase": ["Pending"], "whenDeleted": ["Retain"], "whenScaled": ["Retain"],
             "allocateLoadBalancerNodePorts": [true], "expirationSeconds": [3600], "minReplicas": [1],
             "selectPolicy": ["Max"], "strategy": ["None"], "targetCPUUtilizationPercentage": [80],
             "httpGet.path": ["/"], "divisor": ["0"], "service.port": [443], "failurePolicy": ["Fail"],
             "matchPolicy": ["Equivalent"], "reinvocationPolicy": ["Never"], "webhooks.timeoutSeconds": [10],
             "reclaimPolicy": ["Delete"], "volumeBindingMode": ["Immediate"], "preemptionPolicy": ["PreemptLowerPriority"],
             "fsGroupPolicy": ["ReadWriteOnceWithFSType"], "attachRequired": [true], "parameters.scope": ["Cluster"]}
            """);

    /** Fields for which the built-in kinds store a zero or a false, because it is not their default. */
    private static final Set<String> STORED_ZEROS =
            Set.of(("allocateLoadBalancerNodePorts allowPrivilegeEscalation automountServiceAccountToken backoffLimit"
                            + " enableServiceLinks failedJobsHistoryLimit fsGroup hostUsers immutable maxUnavailable minAvailable optional"
                            + " privileged readOnlyRootFilesystem revisionHistoryLimit runAsGroup runAsNonRoot runAsUser shareProcessNamespace"
                            + " successfulJobsHistoryLimit terminationGracePeriodSeconds tolerationSeconds ttlSecondsAfterFinished")
                    .split(" ", -1));

    private BuiltInDefaults() {}

    public static boolean isDefault(JsonNode object, FieldPath path, JsonNode value) {
        String group = ObjectKey.of(object).group();
        if (CloudKinds.isCustom(group)) {
            return false;
        }
        if (DerivedDefaults.isDefault(object, path, value)) {
            return true;
        }
        String field = path.lastField();
        if (isUserText(path)) {
            return field.equals("kubernetes.io/metadata.name");
        }
        return (JsonValues.isZero(value) && !path.equals(SpecialFields.REPLICAS) && !STORED_ZEROS.contains(field))
                || Stream.of(field, around(path) + "." + field)
                        .flatMap(name -> VALUES.path(name).valueStream())
                        .anyMatch(known -> Json.same(known, value))
                || (field.equals("targetPort")
                        && Json.same(value, path.parent().field("port").get(object)));
    }

    /** Whether this is a Service's address or node port, which the API server keeps if a manifest leaves it empty. */
    public static boolean isAllocated(ObjectKey key, FieldPath path, JsonNode value) {
        return key.is("", "Service")
                && Set.of("clusterIP", "nodePort", "healthCheckNodePort").contains(path.lastField())
                && !Json.text(value).equals("None");
    }

    /** What the API server stores for a manifest's null, empty string, zero or false. It drops most of them. */
    public static JsonNode storedForZero(ObjectKey key, FieldPath path, JsonNode zero) {
        boolean custom = CloudKinds.isCustom(key) && !FieldPath.of("metadata").covers(path);
        if (!custom && isUserText(path.parent())) {
            return Json.string("");
        }
        return !zero.isNull() && (custom || STORED_ZEROS.contains(path.lastField())) ? zero : Json.ABSENT;
    }

    /** Whether the path is inside a map of free text, which has no defaults. */
    private static boolean isUserText(FieldPath path) {
        return path.steps().stream()
                .anyMatch(step -> step instanceof Step.Field(String name)
                        && Set.of("data", "labels", "annotations").contains(name));
    }

    private static String around(FieldPath path) {
        FieldPath parent = path.parent();
        return parent.length() > 1 && parent.lastField().isEmpty()
                ? parent.parent().lastField()
                : parent.lastField();
    }
}

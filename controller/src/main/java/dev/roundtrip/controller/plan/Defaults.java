package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.write.DerivedDefaults;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * The commonest defaults of the built-in kinds. Whoever creates an object without server-side apply owns these too, and
 * adoption would list them all as that person's fields.
 */
final class Defaults {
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
             "selectPolicy": ["Max"], "strategy": ["None"], "targetCPUUtilizationPercentage": [80]}
            """);

    private Defaults() {}

    static boolean isDefault(JsonNode object, FieldPath path, JsonNode value) {
        String group = ObjectKey.of(object).group();
        if (CloudKinds.isCustom(group)) {
            return false;
        }
        if (DerivedDefaults.isDefault(object, path, value)) {
            return true;
        }
        String field = path.lastField();
        boolean userText = path.steps().stream()
                .anyMatch(step -> step instanceof Step.Field(String name)
                        && Set.of("data", "labels", "annotations").contains(name));
        if (userText) {
            return field.equals("kubernetes.io/metadata.name");
        }
        return (Values.isZero(value) && !path.equals(Fields.REPLICAS))
                || VALUES.path(field).valueStream().anyMatch(known -> Json.same(known, value))
                || (field.equals("targetPort")
                        && Json.same(value, path.parent().field("port").get(object)));
    }
}

package dev.roundtrip.controller.plan.write;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * The fields of built-in kinds that the API server derives from other fields. It does so only while such a field is
 * empty, so the value goes stale when the manifest changes. Constant defaults need no entry here, and neither do those
 * that the API server rejects by name once they are stale.
 */
public record DerivedDefaults(JsonNode previous, JsonNode next, JsonNode live) {
    /**
     * A live field that the next manifest leaves unset. The three trees are versions of the map that contains it.
     *
     * @param parent the path of that map, in the notation of {@link RejectedFields}
     * @param othersOwn whether a person or another deployer owns the field
     */
    record Field(String parent, String name, JsonNode previous, JsonNode live, JsonNode wanted, boolean othersOwn) {
        JsonNode value() {
            return live.path(name);
        }

        boolean changes(String other) {
            return !Json.text(live, other).equals(Json.text(wanted, other));
        }

        boolean hasSeveralBlocks() {
            return wanted.valueStream().filter(JsonNode::isObject).count() > 1;
        }

        boolean isIn(String... places) {
            return Stream.of(places).anyMatch(parent::endsWith);
        }
    }

    /** Removes the field, so that the API server derives it again. */
    private static final Optional<JsonNode> CLEAR = Optional.of(Json.ABSENT);

    private static final JsonNode SCALING = Json.parse("""
            [{"type": "Pods", "value": 4, "periodSeconds": 15}, {"type": "Percent", "value": 100, "periodSeconds": 15},
             {"type": "Resource",
              "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}]
            """);

    /** What to send for a stale field, or empty if it is not stale. */
    Optional<JsonNode> renewal(Field field) {
        if (field.parent().equals("metadata.labels")) {
            return clearIf(isCopiedLabel(field));
        }
        return switch (Json.text(live, "kind") + " " + field.parent() + "." + field.name()) {
            case "Deployment spec.strategy.rollingUpdate", "DaemonSet spec.updateStrategy.rollingUpdate" ->
                clearIf(!Set.of("", "RollingUpdate").contains(Json.text(field.wanted(), "type")));
            case "StatefulSet spec.updateStrategy.rollingUpdate" ->
                clearIf(!Json.text(next, "spec", "updateStrategy", "type").isEmpty());
            case "StatefulSet spec.updateStrategy.type" ->
                clearIf(!field.wanted().hasNonNull("rollingUpdate"));
            case "NetworkPolicy spec.policyTypes" ->
                clearIf(Stream.of(field.wanted(), next.path("spec"))
                        .noneMatch(spec -> Json.same(field.value(), policyTypes(spec))));
            case "Service spec.ipFamilyPolicy" -> ipFamilyPolicy(field);
            case "Service spec.ports.nodePort" ->
                clearIf(allocatesNodePorts(live.path("spec")) && !allocatesNodePorts(next.path("spec")));
            case "Job spec.completions" -> clearIf(isSet(next, "parallelism") && !isSet(previous, "parallelism"));
            case "ReplicationController spec.selector", "ReplicationController metadata.labels" ->
                clearIf(Json.same(field.value(), templateLabels(live))
                        && !Json.same(field.value(), templateLabels(next)));
            default -> inPod(field);
        };
    }

    private static Optional<JsonNode> inPod(Field field) {
        return switch (field.name()) {
            case "imagePullPolicy" ->
                clearIf(field.isIn(".containers", ".initContainers") && isOldPullPolicy(field, "image"));
            case "pullPolicy" -> clearIf(field.isIn(".volumes.image") && isOldPullPolicy(field, "reference"));
            // Each of these two defaults to the other. serviceAccountName wins, but serviceAccount keeps its owner.
            case "serviceAccount" ->
                clearIf(field.changes("serviceAccountName")
                        && (field.othersOwn()
                                || BlankFields.isUnset(field.wanted().path("serviceAccountName"))));
            case "serviceAccountName" -> clearIf(field.changes("serviceAccount"));
            case "emptyDir" -> clearIf(field.isIn(".volumes") && field.hasSeveralBlocks());
            default -> Optional.empty();
        };
    }

    /**
     * Whether a Service should stop being headless but cannot. If an update leaves {@code clusterIP: None} out, the API
     * server keeps it, and it rejects any other value.
     */
    public static boolean staysHeadless(JsonNode body, JsonNode wanted, JsonNode live) {
        JsonNode spec = wanted.path("spec");
        // The API server stores both fields, and the merge has removed the one that Git had.
        return ObjectKey.of(live).is("", "Service")
                && isHeadless(live.path("spec"))
                && !isHeadless(body.path("spec"))
                && (BlankFields.isUnset(spec.path("clusterIP"))
                        || spec.path("clusterIPs").isEmpty())
                && !Json.text(spec, "type").equals("ExternalName");
    }

    /** Whether a live value is the one that the API server would derive, whoever owns it in managedFields. */
    public static boolean isDefault(JsonNode object, FieldPath path, JsonNode value) {
        JsonNode parent = path.parent().get(object);
        String kind = Json.text(object, "kind");
        if (Set.of("Job", "ReplicationController").contains(kind)
                && (FieldPath.of("metadata", "labels").covers(path)
                        || FieldPath.of("spec", "selector").covers(path))) {
            return Json.same(parent, templateLabels(object));
        }
        return FieldPath.of("spec").covers(path)
                && switch (path.lastField()) {
                    case "serviceAccount" -> Json.same(value, parent.path("serviceAccountName"));
                    case "policyTypes" -> Json.same(value, policyTypes(parent));
                    case "singular" ->
                        parent.has("plural") && Json.text(value).equalsIgnoreCase(Json.text(parent, "kind"));
                    case "listKind" -> Json.text(value).equals(Json.text(parent, "kind") + "List");
                    default ->
                        kind.equals("HorizontalPodAutoscaler")
                                && SCALING.valueStream().anyMatch(known -> Json.same(known, value));
                };
    }

    /** A Job or a ReplicationController with no labels gets those of its template. */
    private boolean isCopiedLabel(Field label) {
        return Set.of("Job", "ReplicationController").contains(Json.text(live, "kind"))
                && !next.path("metadata").path("labels").isEmpty()
                && Json.same(label.value(), templateLabels(live).path(label.name()));
    }

    /** The API server keeps this field if an update leaves it out, so the new default has to be sent explicitly. */
    private static Optional<JsonNode> ipFamilyPolicy(Field field) {
        String policy = defaultIpFamilyPolicy(field.wanted());
        boolean outdated = !BlankFields.isUnset(field.previous().path(field.name()))
                || !policy.equals(defaultIpFamilyPolicy(field.live()));
        boolean unchanged = policy.equals(Json.text(field.value()));
        return outdated && !unchanged && !Json.text(field.wanted(), "type").equals("ExternalName")
                ? Optional.of(Json.string(policy))
                : Optional.empty();
    }

    private static String defaultIpFamilyPolicy(JsonNode spec) {
        return isHeadless(spec) && spec.path("selector").isEmpty() ? "RequireDualStack" : "SingleStack";
    }

    private static boolean isHeadless(JsonNode spec) {
        return Json.text(spec, "clusterIP").equals("None")
                || Json.text(spec.path("clusterIPs").path(0)).equals("None");
    }

    private static boolean allocatesNodePorts(JsonNode spec) {
        return !Json.text(spec, "type").equals("LoadBalancer")
                || !spec.path("allocateLoadBalancerNodePorts").isBoolean()
                || spec.path("allocateLoadBalancerNodePorts").booleanValue();
    }

    /**
     * Whether the policy is the default for the old image. Any other value was set by admission, which may also have
     * rewritten the live image. If the image does not change, neither does its policy, so that the Pods do not restart.
     */
    private static boolean isOldPullPolicy(Field field, String image) {
        String policy = Json.text(field.value());
        return field.changes(image)
                && !policy.equals(pullPolicy(Json.text(field.wanted(), image)))
                && Stream.of(field.live(), field.previous())
                        .map(old -> Json.text(old, image))
                        .anyMatch(old -> !old.isEmpty() && policy.equals(pullPolicy(old)));
    }

    private static String pullPolicy(String image) {
        int digest = image.indexOf('@');
        String name = digest < 0 ? image : image.substring(0, digest);
        boolean tagged = name.lastIndexOf(':') > name.lastIndexOf('/');
        return name.endsWith(":latest") || (!tagged && digest < 0) ? "Always" : "IfNotPresent";
    }

    private static JsonNode policyTypes(JsonNode spec) {
        ArrayNode types = Json.array().add("Ingress");
        return spec.path("egress").isEmpty() ? types : types.add("Egress");
    }

    private static JsonNode templateLabels(JsonNode object) {
        return object.path("spec").path("template").path("metadata").path("labels");
    }

    private static boolean isSet(JsonNode object, String specField) {
        return object.path("spec").hasNonNull(specField);
    }

    private static Optional<JsonNode> clearIf(boolean outdated) {
        return outdated ? CLEAR : Optional.empty();
    }
}

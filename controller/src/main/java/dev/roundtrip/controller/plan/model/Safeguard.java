package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.plan.diff.JsonValues;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The manual changes that are not undone, because undoing would destroy a value, put data at risk, or start work that
 * somebody stopped on purpose. The opposite change is undone as usual.
 */
public enum Safeguard {
    SECRET_VALUE("the value may exist nowhere else"),
    RETAINED_VOLUME("the volume could be deleted with its claim"),
    LARGER_CLAIM("a claim cannot shrink"),
    SUSPENSION("work that was stopped would start again"),
    CORDON("Pods would be scheduled onto the Node again"),
    WIDER_SCHEMA("stored objects could lose a field or their version");

    private static final FieldPath RECLAIM_POLICY = FieldPath.of("spec", "persistentVolumeReclaimPolicy");
    private static final FieldPath STORAGE = FieldPath.of("spec", "resources", "requests", "storage");
    private static final FieldPath VERSIONS = FieldPath.of("spec", "versions");
    private static final FieldPath SUSPEND = FieldPath.of("spec", "suspend");
    private static final FieldPath UNSCHEDULABLE = FieldPath.of("spec", "unschedulable");

    private final String cause;

    Safeguard(String cause) {
        this.cause = cause;
    }

    /** Why the change is not undone, as text that follows "because". */
    public String cause() {
        return cause;
    }

    /** The safeguard that keeps the live value of a field, if one does. */
    public static Optional<Safeguard> of(ObjectKey key, FieldPath path, JsonNode declared, JsonNode live) {
        JsonNode value = path.get(live);
        return at(key, path).filter(safeguard -> switch (safeguard) {
            case SECRET_VALUE -> !value.isMissingNode();
            case RETAINED_VOLUME -> Json.text(value).equals("Retain");
            case LARGER_CLAIM -> JsonValues.exceeds(value, path.get(declared));
            case WIDER_SCHEMA ->
                !value.isMissingNode()
                        && (!path.existsIn(declared) || path.lastField().equals("storage"));
            case SUSPENSION, CORDON -> value.asBoolean(false);
        });
    }

    /** The safeguard that applies to a field, whatever its value. */
    public static Optional<Safeguard> at(ObjectKey key, FieldPath path) {
        if (SpecialFields.isSecretValue(key, path)) {
            return Optional.of(SECRET_VALUE);
        } else if (key.is("", "PersistentVolume") && path.equals(RECLAIM_POLICY)) {
            return Optional.of(RETAINED_VOLUME);
        } else if (key.is("", "PersistentVolumeClaim") && path.equals(STORAGE)) {
            return Optional.of(LARGER_CLAIM);
        } else if ((key.is("batch", "CronJob") || key.is("batch", "Job")) && path.equals(SUSPEND)) {
            return Optional.of(SUSPENSION);
        } else if (key.is("apiextensions.k8s.io", "CustomResourceDefinition") && VERSIONS.covers(path)) {
            return Optional.of(WIDER_SCHEMA);
        }
        return key.is("", "Node") && path.equals(UNSCHEDULABLE) ? Optional.of(CORDON) : Optional.empty();
    }

    /** Whether Git's value can never be restored: a claim cannot shrink, and a volume's default policy is Retain. */
    public static boolean isIrreversible(ObjectKey key, FieldPath path, JsonNode declared, JsonNode live) {
        return of(key, path, declared, live)
                .filter(safeguard ->
                        safeguard == LARGER_CLAIM || (safeguard == RETAINED_VOLUME && !path.existsIn(declared)))
                .isPresent();
    }
}

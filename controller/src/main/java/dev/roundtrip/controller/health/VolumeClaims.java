package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * With {@code WaitForFirstConsumer}, a PersistentVolumeClaim is pending until a Pod that uses it is scheduled. It
 * counts as healthy, because waiting for it would prevent that Pod from ever being deployed.
 */
public final class VolumeClaims {
    static final Health WAITING = new Health(Health.State.HEALTHY, "will be bound when a Pod uses it");

    private static final String SELECTED_NODE = "volume.kubernetes.io/selected-node";
    private static final String OLD_CLASS = "volume.beta.kubernetes.io/storage-class";

    private VolumeClaims() {}

    public static boolean isClaim(ObjectKey key) {
        return key.is("", "PersistentVolumeClaim");
    }

    public static boolean waitsForPods(JsonNode storageClass) {
        return Json.text(storageClass, "volumeBindingMode").equals("WaitForFirstConsumer");
    }

    /** The class of a pending claim with neither a volume nor a node. Admission fills in the default class. */
    static Optional<String> classOfUnused(JsonNode object) {
        JsonNode annotations = object.path("metadata").path("annotations");
        boolean unused = isClaim(ObjectKey.of(object))
                && Json.text(object, "status", "phase").equals("Pending")
                && Json.text(object, "spec", "volumeName").isEmpty()
                && !annotations.has(SELECTED_NODE);
        String name = annotations.has(OLD_CLASS)
                ? Json.text(annotations, OLD_CLASS)
                : Json.text(object, "spec", "storageClassName");
        return unused && !name.isEmpty() ? Optional.of(name) : Optional.empty();
    }
}

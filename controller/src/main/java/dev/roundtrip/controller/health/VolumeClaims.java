package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A claim of a StorageClass with {@code WaitForFirstConsumer} is pending until a Pod that uses it is scheduled. That is
 * as it should be, and to wait for it would keep that Pod from ever being deployed.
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

    /**
     * The class of a pending claim for which neither a volume nor a node has been chosen. Kubernetes writes the default
     * class into a claim that names none.
     */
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

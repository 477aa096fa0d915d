package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.ObjectKey;
import tools.jackson.databind.JsonNode;

/** Tells the objects that stand for something in a cloud by their group or shape. */
public final class CloudKinds {
    private CloudKinds() {}

    public static boolean isAck(ObjectKey key) {
        return Ack.owns(key.group());
    }

    /** Whether a kind may come from a CRD that is not Kubernetes' own. */
    public static boolean isCustom(ObjectKey key) {
        return isCustom(key.group());
    }

    public static boolean isCustom(String group) {
        return group.contains(".") && !group.endsWith(".k8s.io");
    }

    /** An ACK resource, or a managed resource, composite or claim of Crossplane's. */
    public static boolean isCloud(JsonNode object) {
        ObjectKey key = ObjectKey.of(object);
        return isAck(key) || (isCustom(key) && Crossplane.isResource(new Live(object)));
    }
}

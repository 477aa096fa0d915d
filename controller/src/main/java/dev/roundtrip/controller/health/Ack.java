package dev.roundtrip.controller.health;

/** The resources of AWS Controllers for Kubernetes. */
final class Ack {
    private Ack() {}

    /** Each service has a group of its own. The bare group holds ACK's settings, which stand for nothing in AWS. */
    static boolean owns(String group) {
        return group.endsWith(".services.k8s.aws");
    }

    /** Only a terminal error is a failure: ACK tries again after any other. */
    static Health resource(Live live) {
        return live.says("ACK.Terminal", "True")
                .map(Health::degraded)
                .or(() -> live.says("ACK.Recoverable", "True").map(Health::progressing))
                .or(() -> live.says("ACK.ReferencesResolved", "False")
                        .or(() -> live.says("ACK.ReferencesResolved", "Unknown"))
                        .map(Health::progressing))
                .orElseGet(() -> Conventions.awaiting(live, "ACK.ResourceSynced"));
    }
}

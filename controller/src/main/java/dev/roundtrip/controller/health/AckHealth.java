package dev.roundtrip.controller.health;

/** The resources of AWS Controllers for Kubernetes. */
final class AckHealth {
    private AckHealth() {}

    /** Each service has a group of its own. The bare group holds ACK's settings, which stand for nothing in AWS. */
    static boolean owns(String group) {
        return group.endsWith(".services.k8s.aws");
    }

    /** Only a terminal error is a failure: ACK tries again after any other. */
    static Health resource(HealthInput live) {
        return live.messageOf("ACK.Terminal", "True")
                .map(Health::degraded)
                .or(() -> live.messageOf("ACK.Recoverable", "True").map(Health::progressing))
                .or(() -> live.messageOf("ACK.ReferencesResolved", "False")
                        .or(() -> live.messageOf("ACK.ReferencesResolved", "Unknown"))
                        .map(Health::progressing))
                .orElseGet(() -> CommonHealth.awaiting(live, "ACK.ResourceSynced"));
    }
}

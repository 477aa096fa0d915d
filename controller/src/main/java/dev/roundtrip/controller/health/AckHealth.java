package dev.roundtrip.controller.health;

/** Health of the resources of AWS Controllers for Kubernetes. */
final class AckHealth {
    private AckHealth() {}

    /** Each AWS service has its own group. The bare group holds ACK's settings, which are not AWS resources. */
    static boolean owns(String group) {
        return group.endsWith(".services.k8s.aws");
    }

    /** Only a terminal error is a failure, because ACK retries after any other. */
    static Health resource(HealthInput live) {
        return live.messageOf("ACK.Terminal", "True")
                .map(Health::degraded)
                .or(() -> live.messageOf("ACK.Recoverable", "True").map(Health::progressing))
                .or(() -> live.messageOf("ACK.ReferencesResolved", "False", "Unknown")
                        .map(Health::progressing))
                .orElseGet(() -> CommonHealth.awaiting(live, "ACK.ResourceSynced"));
    }
}

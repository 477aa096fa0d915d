package dev.roundtrip.e2e.controlplane;

import dev.roundtrip.renderer.manifest.Json;

/**
 * Makes API Priority and Fairness answer one user with 429, by giving that user a priority level with no seats. The
 * server still admits one request at a time.
 */
public final class Throttle implements AutoCloseable {
    private static final String GROUP = "/apis/flowcontrol.apiserver.k8s.io/v1/";

    private final Api api;
    private final String name;

    private Throttle(Api api, String name) {
        this.api = api;
        this.name = name;
    }

    /** Takes effect within moments. Members of {@code system:masters} are exempt. */
    public static Throttle start(Api api, String name, String user) {
        api.create(GROUP + "prioritylevelconfigurations", Json.parse("""
                {"metadata": {"name": "%s"},
                 "spec": {"type": "Limited", "limited": {
                   "nominalConcurrencyShares": 0, "lendablePercent": 0, "borrowingLimitPercent": 0,
                   "limitResponse": {"type": "Reject"}}}}""".formatted(name)));
        api.create(GROUP + "flowschemas", Json.parse("""
                {"metadata": {"name": "%1$s"},
                 "spec": {"matchingPrecedence": 2, "priorityLevelConfiguration": {"name": "%1$s"}, "rules": [{
                   "subjects": [{"kind": "User", "user": {"name": "%2$s"}}],
                   "resourceRules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"],
                                      "clusterScope": true, "namespaces": ["*"]}]}]}}""".formatted(name, user)));
        return new Throttle(api, name);
    }

    @Override
    public void close() {
        api.delete(GROUP + "flowschemas/" + name);
        api.delete(GROUP + "prioritylevelconfigurations/" + name);
    }
}

package dev.roundtrip.e2e.harness.faults;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.process.Command;

/** A validating admission policy that denies some updates of one object, until it is removed or the story ends. */
public final class DenyPolicy {
    public static final String MESSAGE = "frozen by policy";

    private final Command policy;
    private final Command probe;

    /**
     * Returns once the API server enforces it.
     *
     * @param refused a CEL expression over {@code object}
     */
    public DenyPolicy(Resource object, String refused) {
        Environment env = object.env();
        String plural = object.kind().collection("").replaceFirst(".*/", "");
        policy = env.kubectl()
                .reading("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %1$s}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %2$s}}
                    resourceRules:
                    - {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: [%3$s], resourceNames: [%4$s]}
                  validations:
                  - {expression: "!has(object.metadata.labels) || !('probe' in object.metadata.labels)", message: %6$s}
                  - {expression: "!(%5$s)", message: %6$s}
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %1$s}
                spec: {policyName: %1$s, validationActions: [Deny]}
                """.formatted(env.uniqueName(), object.namespace(), plural, object.name(), refused, MESSAGE));
        probe = env.kubectl()
                .with("-n", object.namespace(), "label", "--dry-run=server", plural, object.name(), "probe=1");
        policy.run("create", "-f", "-");
        env.onCleanup(this::remove);
        eventually(() -> assertThat(probe.attempt().err()).contains(MESSAGE));
    }

    public void remove() {
        policy.run("delete", "--ignore-not-found", "-f", "-");
        eventually(() -> assertThat(probe.attempt().err()).doesNotContain(MESSAGE));
    }
}

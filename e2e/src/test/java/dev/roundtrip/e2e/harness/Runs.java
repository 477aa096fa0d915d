package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Fixture.object;
import static dev.roundtrip.e2e.harness.Kind.JOB;
import static dev.roundtrip.e2e.harness.Kind.POD;

/** Objects that run to an end. Each has its name as its image, by which {@link App#kubelet()} knows it. */
public final class Runs {
    private Runs() {}

    /** A Job that fails with its first Pod. */
    public static Fixture job(String name) {
        return object(JOB, name, """
                spec:
                  backoffLimit: 0
                  template:
                    spec: {restartPolicy: Never, containers: [{name: app, image: "%s"}]}
                """.formatted(name));
    }

    public static Fixture pod(String name) {
        return object(
                POD, name, "spec: {restartPolicy: Never, containers: [{name: app, image: '%s'}]}".formatted(name));
    }

    public static Fixture helmHook(String name, String events) {
        return job(name).annotated("helm.sh/hook", events);
    }

    public static Fixture argoHook(String name, String phases) {
        return job(name).annotated("argocd.argoproj.io/hook", phases);
    }
}

package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.JOB;
import static dev.roundtrip.e2e.harness.fixtures.Kind.POD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import java.util.List;

/** Health and Events. There is no kubelet, so the stories report what became of each Pod. */
class HealthIT {
    @Story
    void anAppIsReadyOnceItsPodsAre(App app) {
        app.deploy(deployment("web", "shop:1", 1));
        app.awaitFalse("Healthy", "Progressing").contains("web");
        Status waiting = app.status();
        waiting.assertFalse("Ready", "Progressing");
        waiting.assertTrue("Reconciling");

        onlyPod(app).patchStatus("{phase: Running, conditions: [{type: Ready, status: 'True'}]}");

        app.awaitTrue("Healthy");
        app.awaitTrue("Ready");
        app.state().await("status", app.deployment("web"), ".status.availableReplicas", 1);
    }

    @Story
    void aFailedJobDegradesTheApp(App app) {
        app.deploy(job());

        onlyPod(app).patchStatus("{phase: Failed}");

        app.awaitFalse("Healthy", "Degraded").contains("migrate");
        Status status = app.status();
        status.assertFalse("Ready", "Degraded");
        status.assertTrue("Applied");
        status.assertTrue("Stalled");
    }

    @Story
    void deploysUndosAndFailuresAreEvents(App app) {
        String revision = app.deploy(configMap("settings", "1"));
        awaitEvent(app, "Normal .*" + revision.substring(0, 7) + ".*");

        List<String> before = app.events();
        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        eventually(() ->
                assertThat(app.events()).anyMatch(event -> event.contains("settings") && !before.contains(event)));

        app.attempt(file("broken.yaml", "kind: [\n"));
        awaitEvent(app, "Warning .*broken\\.yaml.*");
    }

    private static Fixture job() {
        return object(JOB, "migrate", """
                spec:
                  backoffLimit: 0
                  template:
                    spec: {restartPolicy: Never, containers: [{name: app, image: "shop:1"}]}
                """);
    }

    private static Resource onlyPod(App app) {
        eventually(() -> assertThat(app.names(POD)).hasSize(1));
        return app.object(POD, app.names(POD).getFirst());
    }

    private static void awaitEvent(App app, String pattern) {
        eventually(() -> assertThat(app.events()).anyMatch(event -> event.matches("(?s)" + pattern), pattern));
    }
}

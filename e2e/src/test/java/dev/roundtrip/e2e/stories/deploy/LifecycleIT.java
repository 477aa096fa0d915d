package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;

/** Suspending, resuming and deleting a GitSync. */
class LifecycleIT {
    @Story
    void whileSuspendedItOnlyRecords(App app) {
        Resource settings = app.configMap("settings");
        Resource flags = app.configMap("flags");
        String first = app.deploy(configMap("settings", "1"), configMap("flags", "1"));
        app.configure("suspend: true").sync();
        RequestLog requests = app.recordRequests();

        app.kubectl("patch", "configmap", "flags", "-p", "data: {release: hotfix}");
        Status status = app.attempt(configMap("settings", "2"));

        app.state().await("live", flags, ".data.release", "hotfix");
        assertThat(status.appliedRevision()).isEqualTo(first);
        assertThat(requests.writes()).isEmpty();

        app.configure("suspend: false");

        app.awaitApplied(app.repo().tip("main"));
        assertThat(settings.at(".data.release")).isEqualTo("2");
        flags.await(".data.release", "1");
    }

    @Story
    void deletingItLeavesItsObjectsAndTheirRecordByDefault(App app) {
        Resource settings = app.configMap("settings");
        app.deploy(configMap("settings", "1"));
        app.state().await("live", settings, ".data.release", "1");
        String running = app.state().text("sync.yaml") + app.state().text("README.md");
        String uid = settings.uid();

        app.gitSync().delete();
        app.gitSync().awaitGone();

        assertThat(settings.uid()).isEqualTo(uid);
        eventually(() -> assertThat(app.state().text("sync.yaml") + app.state().text("README.md"))
                .isNotEqualTo(running)
                .containsIgnoringCase("ended"));
        assertThat(at(app.state().read("live", settings), ".data.release")).isEqualTo("1");
    }

    @Story
    @LongRun
    void anOrphanedObjectCanBeAdopted(App first, Environment env) {
        first.deploy(configMap("settings", "1"));
        String uid = first.configMap("settings").uid();
        first.gitSync().delete();
        first.gitSync().awaitGone();

        env.sibling(first).deploy(configMap("settings", "2"));

        assertThat(first.configMap("settings").at(".data.release")).isEqualTo("2");
        assertThat(first.configMap("settings").uid()).isEqualTo(uid);
    }

    @Story
    void withPolicyDeleteItsObjectsGoInReverseOrder(App app) {
        app.configure("deletionPolicy: Delete").deploy(configMap("settings", "1"), deployment("web", "shop:1", 1));
        app.state().await("live", app.deployment("web"), IMAGE, "shop:1");
        RequestLog requests = app.recordRequests();

        app.gitSync().delete();
        app.gitSync().awaitGone();

        app.deployment("web").awaitGone();
        app.configMap("settings").awaitGone();
        assertThat(requests.writes()).containsSubsequence("deployments/web", "configmaps/settings");
        eventually(() -> assertThat(app.state().files("")).isEmpty());
    }
}

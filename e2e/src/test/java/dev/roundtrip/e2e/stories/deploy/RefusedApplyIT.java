package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Kind.JOB;
import static dev.roundtrip.e2e.harness.fixtures.Kind.POD;
import static dev.roundtrip.e2e.harness.fixtures.Kind.QUOTA;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SERVICE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;

/** Commits that the API server refuses, in a dry run or only for real. */
class RefusedApplyIT {
    private static final String RELEASE = ".data.release";

    @Story
    void oneInvalidObjectStopsTheCommitBeforeItsFirstWrite(App app) {
        String good = app.deploy(configMap("settings", "1"), deployment("web", "shop:1", 1));
        RequestLog requests = app.recordRequests();

        Status status = app.attempt(
                configMap("settings", "2"), deployment("web", "shop:2", 1).with(".spec.replikas", 3));

        status.assertFalse("Applied", "ApplyFailed").contains("Deployment", "web", "replikas");
        assertThat(status.appliedRevision()).isEqualTo(good);
        assertThat(requests.writes()).isEmpty();

        app.deploy(deployment("web", "shop:2", 1));
        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("2");
    }

    @Story
    void onlyTheAnnotationAllowsReCreatingAJob(App app) {
        String name = "job-immutable-template";
        Resource job = app.object(JOB, "migrate");
        Resource settings = app.configMap("settings");
        ObjectHistory history = job.watch();
        app.deploy(step(name, 1));
        String firstUid = job.uid();
        eventually(() -> assertThat(app.names(POD)).hasSize(1));
        Resource firstPod = app.object(POD, app.names(POD).getFirst());

        app.attempt(step(name, 2))
                .assertFalse("Applied", "ApplyFailed")
                .contains("Job", "migrate", ".spec.template", "roundtrip.dev/replace");
        assertThat(job.uid()).isEqualTo(firstUid);
        assertThat(settings.at(RELEASE)).isEqualTo("1");

        app.deploy(step(name, 3));
        String secondUid = job.uid();
        assertThat(job.at(".spec.template.spec.containers[name=\"migrate\"].image"))
                .isEqualTo("shop:2");
        assertThat(settings.at(RELEASE)).isEqualTo("3");
        firstPod.awaitGone();

        app.attempt(step(name, 4)).assertFalse("Applied", "ApplyFailed").contains("restartPolicy");
        assertThat(settings.at(RELEASE)).isEqualTo("3");
        assertThat(history.values(".metadata.uid")).containsExactly(firstUid, secondUid);
        assertThat(history.deletions()).isEqualTo(1);
    }

    @SoloStory
    @LongRun
    void aHalfAppliedCommitIsRevertedWhole(App app, Environment env) {
        String name = "partial-apply-then-revert";
        Resource settings = app.configMap("settings");
        Resource legacy = app.configMap("legacy");
        ObjectHistory history = settings.watch();
        app.kubectl("create", "-f", Edit.caseFolder(name, "before").toString());
        app.object(QUOTA, "one-service").await(".status.used.services", 0);
        String first = app.deploy(step(name, 1));
        String legacyUid = legacy.uid();

        Status status = app.attempt(step(name, 2));

        assertThat(app.names(SERVICE)).hasSize(1);
        status.assertFalse("Applied", "ApplyFailed")
                .contains(app.service("cart").exists() ? "search" : "cart");
        assertThat(status.condition("Applied").message()).as("what was written").containsAnyOf("extra", "settings");
        assertThat(status.appliedRevision()).isEqualTo(first);
        assertThat(app.configMap("extra").exists()).isTrue();
        assertThat(legacy.uid()).isEqualTo(legacyUid);
        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        settings.await(RELEASE, "2");

        env.controller().restart();
        app.deploy(step(name, 3));

        app.configMap("extra").awaitGone();
        eventually(() -> assertThat(app.names(SERVICE)).isEmpty());
        assertThat(history.values(RELEASE)).containsExactly("1", "2", "hotfix", "2", "1");
        assertThat(legacy.uid()).isEqualTo(legacyUid);
    }

    @Story
    @LongRun
    void aRenamedServiceWaitsForTheOldOneToBeDeleted(App app) {
        String name = "rename-holds-node-port";
        Resource web = app.service("web");
        ObjectHistory history = web.watch();
        app.deploy(step(name, 1));
        RequestLog requests = app.recordRequests();

        app.attempt(step(name, 2))
                .assertFalse("Applied", "ApplyFailed")
                .contains("storefront", "30080")
                .containsPattern("\\bweb\\b")
                .containsIgnoringCase("prune")
                .containsIgnoringCase("delete")
                .containsIgnoringCase("commit");
        assertThat(requests.writes()).isEmpty();

        app.kubectl("delete", "service", "web");

        app.awaitApplied(app.repo().tip("main"));
        assertThat(app.service("storefront").at(".spec.ports[port=80].nodePort"))
                .isEqualTo("30080");
        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("2");
        assertThat(web.exists()).isFalse();
        assertThat(history.values(".metadata.uid")).hasSize(1);
    }
}

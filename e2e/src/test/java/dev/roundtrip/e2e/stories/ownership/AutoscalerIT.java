package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.App.APPLIED_REASON;
import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.HPA;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.Story;

/** An autoscaler owns the replica count for as long as it exists. */
class AutoscalerIT {
    private static final String CASE = "hpa-replicas";
    private static final String REPLICAS = ".spec.replicas";

    @Story
    void theCountFollowsTheAutoscalerUntilItIsGone(App app) {
        Resource web = app.deployment("web");
        Resource hpa = app.object(HPA, "web");
        StateFolder state = app.state();
        ObjectHistory history = web.watch();
        ObjectHistory gitSync = app.gitSync().watch();

        app.deploy(step(CASE, 1));
        app.deploy(step(CASE, 2));
        hpa.await(".status.currentReplicas", 4);
        assertThat(history.values(REPLICAS)).containsExactly("4");

        app.kubectl(
                "patch",
                "deployment",
                "web",
                "--subresource=scale",
                "--field-manager=kube-controller-manager",
                "--type=merge",
                "-p",
                "spec: {replicas: 7}");
        state.await("live", web, REPLICAS, 7);
        assertThat(state.awaitCommit("operator").author()).isEqualTo("HorizontalPodAutoscaler/web");

        app.deploy(step(CASE, 3));
        assertThat(web.at(IMAGE)).isEqualTo("shop:2");
        assertThat(history.values(REPLICAS)).containsExactly("4", "7");

        app.kubectl("scale", "deployment", "web", "--replicas=0");
        web.await(REPLICAS, 7);
        state.awaitCommit("revert");
        assertThat(state.log())
                .map(commit -> at(yaml(state.text(commit.hash(), StateFolder.path("live", web))), REPLICAS))
                .containsSubsequence("7", "0", "7");

        app.deploy(step(CASE, 4));
        hpa.awaitGone();
        web.await(REPLICAS, 2);
        assertThat(history.values(REPLICAS)).containsExactly("4", "7", "0", "7", "2");
        assertThat(gitSync.values(APPLIED_REASON)).doesNotContain("FieldConflict");
    }

    @Story
    @LongRun
    void theRealAutoscalersChangeSurvivesTheNextPush(App app) {
        Resource web = app.deployment("web");
        ObjectHistory history = web.watch();
        app.deploy(deployment("web", "shop:1", 1));

        app.deploy(object(HPA, "scaler", """
                spec:
                  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
                  minReplicas: 3
                  maxReplicas: 10
                """));
        app.state().await("live", web, REPLICAS, 3);
        app.deploy(deployment("web", "shop:2", 1));

        app.state().await("live", web, IMAGE, "shop:2");
        assertThat(history.values(REPLICAS)).containsExactly("1", "3");
        assertThat(app.state().awaitCommit("operator").author()).isEqualTo("HorizontalPodAutoscaler/scaler");
    }
}

package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Kind.NAMESPACE;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Repo;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;

/** A push deploys, an operator's change is kept, a manual one is undone, and the state branch says who did each. */
class RoundTripIT {
    @Story
    void aPushIsDeployedAndRecorded(App app) {
        String revision = app.deploy(deployment("web", "shop:1", 2), configMap("settings", "1"));

        Resource web = app.deployment("web");
        assertThat(web.at(IMAGE)).isEqualTo("shop:1");
        assertThat(web.at(".metadata.managedFields[manager=\"roundtrip\"].operation"))
                .isEqualTo("Apply");
        assertThat(web.at(".metadata.annotations[\"roundtrip.dev/sync\"]")).contains(app.name());
        Status status = app.status();
        status.assertTrue("Fetched");
        assertThat(status.condition("Applied").reason()).isEqualTo("Succeeded");
        assertThat(status.at(".observedGeneration")).isEqualTo(app.gitSync().at(".metadata.generation"));
        assertThat(status.at(".objects")).isEqualTo("2");

        StateFolder state = app.state();
        state.awaitRevision(revision);
        state.await("desired", web, IMAGE, "shop:1");
        state.await("live", web, ".spec.strategy.type", "RollingUpdate");
        eventually(() -> assertThat(state.read("status", web).propertyNames()).contains("health", "status"));
        assertThat(at(state.read("desired", web), ".spec.strategy")).isEmpty();
        assertThat(state.text("sync.yaml"))
                .contains(app.repo().url(), app.object(NAMESPACE, "kube-system").uid());
        assertThat(state.files("changes/")).isEmpty();

        Commit deploy = state.awaitCommit("deploy");
        assertThat(deploy.author()).isEqualTo(Repo.AUTHOR);
        assertThat(deploy.trailers().get("Roundtrip-Sync")).contains(app.name());
        assertThat(deploy.trailers().get("Roundtrip-Source")).contains(revision);
        app.awaitTrue("Recorded");
        eventually(() -> assertThat(app.status().at(".stateRevision"))
                .isEqualTo(app.repo().tip("state")));
    }

    @Story
    void anOperatorsChangeIsKeptThroughTheNextPush(App app) {
        app.deploy(deployment("web", "shop:1", 2));
        Resource web = app.deployment("web");

        web.patchAs("capacity-operator", "spec: {replicas: 5}");
        ObjectHistory history = web.watch();

        Commit kept = app.state().awaitCommit("operator");
        assertThat(kept.author()).isEqualTo("capacity-operator");
        assertThat(kept.subject()).isEqualTo("Deployment %s/web: .spec.replicas 2 -> 5", app.namespace());
        assertThat(app.state().read("changes", web))
                .isEqualTo(
                        yaml("[{path: .spec.replicas, by: capacity-operator, declared: 2, live: 5, outcome: kept}]"));
        eventually(() -> assertThat(app.status().keptFields()).isEqualTo(1));

        app.deploy(deployment("web", "shop:2", 2));

        assertThat(web.at(IMAGE)).isEqualTo("shop:2");
        app.state().await("live", web, IMAGE, "shop:2");
        assertThat(at(app.state().read("live", web), ".spec.replicas")).isEqualTo("5");
        assertThat(at(app.state().read("desired", web), ".spec.replicas")).isEqualTo("2");
        assertThat(history.values(".spec.replicas")).containsExactly("5");
    }

    @Story
    void aManualEditIsRecordedThenUndone(App app) {
        app.deploy(deployment("web", "shop:1", 2));
        Resource web = app.deployment("web");
        ObjectHistory history = web.watch();

        app.kubectl("set", "image", "deployment/web", "app=shop:hotfix");

        web.await(IMAGE, "shop:1");
        StateFolder state = app.state();
        Commit undo = state.awaitCommit("revert");
        Commit edit = state.awaitCommit("manual");
        assertThat(state.log()).containsSubsequence(edit, undo);
        assertThat(edit.author()).isEqualTo("kubectl-set");
        assertThat(undo.author()).isEqualTo("roundtrip");
        assertThat(state.text(edit.hash(), StateFolder.path("live", web))).contains("shop:hotfix");
        assertThat(state.text(undo.hash(), StateFolder.path("live", web)))
                .contains("shop:1")
                .doesNotContain("hotfix");
        assertThat(history.values(IMAGE)).containsExactly("shop:1", "shop:hotfix", "shop:1");
    }

    @Story
    void aDeletedObjectComesBack(App app) {
        app.deploy(configMap("settings", "1"));
        Resource settings = app.configMap("settings");
        String uid = settings.uid();

        app.kubectl("delete", "configmap", "settings");

        settings.await(".data.release", "1");
        assertThat(settings.uid()).isNotEqualTo(uid);
        Commit undo = app.state().awaitCommit("revert");
        assertThat(undo.author()).isEqualTo("roundtrip");
        assertThat(app.state().log().stream().takeWhile(commit -> !commit.equals(undo)))
                .extracting(Commit::author)
                .contains("unknown");
    }

    @Story
    void aMissingTargetNamespaceIsCreated(App app, Environment env) {
        String namespace = env.uniqueName();

        app.configure("targetNamespace: " + namespace).deploy(configMap("settings", "1"));

        assertThat(new Resource(env, CONFIG_MAP, namespace, "settings").at(".data.release"))
                .isEqualTo("1");
    }
}

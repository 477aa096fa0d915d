package dev.roundtrip.e2e.stories.recovery;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.e2e.harness.ApiClients;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** All state lives in the cluster. Each restart here is a SIGKILL, followed by a start with an empty data folder. */
class RestartIT {
    @SoloStory
    void aRestartWritesNothingAndForgetsNothing(App app, Environment env) {
        Resource web = app.deployment("web");
        app.deploy(
                deployment("web", "shop:1", 2),
                service("gateway"),
                secret("login", "password", "example-password"),
                configMap("legacy", "1"));
        web.patchAs("capacity-operator", "spec: {replicas: 5}");
        app.barrier();
        List<Commit> before = app.state().log();
        String applied = app.status().appliedRevision();
        assertThat(env.kubectl().run("get", "secrets", "-n", app.gitSync().namespace(), "-l", "roundtrip.dev/record"))
                .isNotEmpty();

        RequestLog requests = app.recordRequests();
        env.controller().restart();
        app.sync();

        assertThat(app.awaitApplied(applied).keptFields()).isEqualTo(1);
        assertThat(requests.all())
                .as("requests about single objects")
                .allMatch(request ->
                        request.verb().equals("list") || request.verb().equals("watch"));

        String next = app.deploy(without("legacy.yaml"));

        app.configMap("legacy").awaitGone();
        app.state().awaitRevision(next);
        assertThat(requests.writes()).containsExactly("configmaps/legacy");
        assertThat(app.state().logSince(before))
                .allSatisfy(commit ->
                        assertThat(commit.trailers().get("Roundtrip-Source")).contains(next));
        assertThat(app.state().touchedSince(before))
                .allMatch(path -> path.matches("sync.yaml|README.md|status/.*|.*/legacy.yaml"));
        assertThat(web.at(".spec.replicas")).isEqualTo("5");
    }

    @SoloStory
    @LongRun
    void anObjectCreatedOrRestoredJustBeforeAKillIsNotAdoptedAfresh(App app, Environment env) {
        Resource created = app.configMap("created");
        Resource restored = app.configMap("restored");
        app.deploy(configMap("created", "1"), configMap("restored", "1"));
        fillInRegion(restored);
        app.barrier();
        String owner = restored.at(".metadata.annotations[\"roundtrip.dev/sync\"]");

        env.controller().restart(() -> {
            checkpointAsPending(app, env, created);
            fillInRegion(created);
            // Simulate an object that Roundtrip has re-created, while the checkpoint still has the old UID.
            restored.delete();
            restored.applyAs("roundtrip", configMap("restored", "1").annotated("roundtrip.dev/sync", owner));
            fillInRegion(restored);
            app.repo()
                    .push(
                            configMap("created", "1").with(".data.region", "south"),
                            configMap("restored", "1").with(".data.region", "south"));
        });

        app.sync().assertTrue("Applied");
        assertThat(List.of(created, restored))
                .extracting(each -> each.at(".data.region"))
                .containsOnly("south");
    }

    @SoloStory
    void whatHappenedMeanwhileIsJudgedEvenWhileGitIsDown(App app, Environment env) {
        Resource web = app.deployment("web");
        String revision = app.deploy(deployment("web", "shop:1", 2), configMap("settings", "1"));
        app.state().awaitRevision(revision);

        env.controller().restart(() -> {
            app.repo().hosted().setDown(true);
            web.patchAs("capacity-operator", "spec: {replicas: 5}");
            app.kubectl("set", "image", "deployment/web", "app=shop:hotfix");
            app.kubectl("delete", "configmap", "settings");
        });

        web.await(IMAGE, "shop:1");
        app.configMap("settings").await(".data.release", "1");
        app.sync().assertFalse("Fetched", "SourceUnavailable");

        app.repo().hosted().setDown(false);
        app.sync();
        app.state().await("live", web, ".spec.replicas", 5);
        app.state().await("live", web, IMAGE, "shop:1");
        assertThat(web.at(".spec.replicas")).isEqualTo("5");
    }

    private static void fillInRegion(Resource configMap) {
        configMap.applyAs("placer", Fixture.object(Kind.CONFIG_MAP, configMap.name(), "data: {region: north}"));
    }

    /** Resets an object's checkpoint entry to how it was just before the first write. */
    private static void checkpointAsPending(App app, Environment env, Resource object) {
        try (ApiServer api = ApiClients.connect(env.cluster().kubeconfig())) {
            CheckpointStore store = new CheckpointStore(
                    api, GitSync.read((ObjectNode) app.gitSync().get()));
            ObjectCheckpoint known = store.load().objects().stream()
                    .filter(each -> each.key().name().equals(object.name()))
                    .findFirst()
                    .orElseThrow();
            store.put(new ObjectCheckpoint(known.key(), null, known.state().declared(), true, "", known.standing()));
            store.save();
        }
    }
}

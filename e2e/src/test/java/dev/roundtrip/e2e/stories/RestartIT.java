package dev.roundtrip.e2e.stories;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Edit.without;
import static dev.roundtrip.e2e.harness.Fixture.configMap;
import static dev.roundtrip.e2e.harness.Fixture.deployment;
import static dev.roundtrip.e2e.harness.Fixture.secret;
import static dev.roundtrip.e2e.harness.Fixture.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Fixture;
import dev.roundtrip.e2e.harness.Kind;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Scene;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Traffic;
import java.util.List;

/** All that is remembered lives in the cluster: each restart here is a SIGKILL and an empty data folder. */
class RestartIT {
    @SoloStory
    void aRestartWritesNothingAndForgetsNothing(App app, Scene scene) {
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
        assertThat(scene.kubectl().run("get", "secrets", "-n", app.gitSync().namespace(), "-l", "roundtrip.dev/record"))
                .isNotEmpty();

        Traffic traffic = app.traffic();
        scene.controller().restart();
        app.sync();

        assertThat(app.awaitApplied(applied).keptFields()).isEqualTo(1);
        assertThat(traffic.requests())
                .as("requests about single objects")
                .allMatch(request ->
                        request.verb().equals("list") || request.verb().equals("watch"));

        String next = app.deploy(without("legacy.yaml"));

        app.configMap("legacy").awaitGone();
        app.state().awaitRevision(next);
        assertThat(traffic.writes()).containsExactly("configmaps/legacy");
        assertThat(app.state().logSince(before))
                .allSatisfy(commit ->
                        assertThat(commit.trailers().get("Roundtrip-Source")).contains(next));
        assertThat(app.state().touchedSince(before))
                .allMatch(path -> path.matches("sync.yaml|README.md|status/.*|.*/legacy.yaml"));
        assertThat(web.at(".spec.replicas")).isEqualTo("5");
    }

    @SoloStory
    void anObjectRestoredJustBeforeAKillIsNotAdoptedAfresh(App app, Scene scene) {
        Resource settings = app.configMap("settings");
        Fixture filledIn = Fixture.object(Kind.CONFIG_MAP, "settings", "data: {region: north}");
        app.deploy(configMap("settings", "1"));
        settings.applyAs("placer", filledIn);
        app.barrier();
        String owner = settings.at(".metadata.annotations[\"roundtrip.dev/sync\"]");

        scene.controller().restart(() -> {
            // What a restoration leaves, with a record that still has the old UID.
            settings.delete();
            settings.applyAs("roundtrip", configMap("settings", "1").annotated("roundtrip.dev/sync", owner));
            settings.applyAs("placer", filledIn);
            app.repo().push(configMap("settings", "1").with(".data.region", "south"));
        });

        app.sync().assertTrue("Applied");
        assertThat(settings.at(".data.region")).isEqualTo("south");
    }

    @SoloStory
    void whatHappenedMeanwhileIsJudgedEvenWhileGitIsDown(App app, Scene scene) {
        Resource web = app.deployment("web");
        String revision = app.deploy(deployment("web", "shop:1", 2), configMap("settings", "1"));
        app.state().awaitRevision(revision);

        scene.controller().restart(() -> {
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
}

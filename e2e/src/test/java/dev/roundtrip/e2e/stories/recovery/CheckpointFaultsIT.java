package dev.roundtrip.e2e.stories.recovery;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.incompressible;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Kind.NAMESPACE;
import static dev.roundtrip.e2e.harness.fixtures.Kind.QUOTA;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.sandbox.Sandbox;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The checkpoint's Secrets are refused by a quota, garbage-collected, or replaced by older ones. */
class CheckpointFaultsIT {
    private static final String ARGS = ".spec.template.spec.containers[name=\"app\"].args";

    @Story
    @LongRun
    void aCommitWhoseCheckpointAQuotaRefusesCanBeTakenBack(Environment env) {
        App app = tenant(env);
        app.deploy(configMap("settings", "1"));
        app.create(QUOTA, object(QUOTA, "few", "spec: {hard: {secrets: 1}}")).await(".status.used.secrets", 1);

        app.attempt(incompressible("large", 70_000), configMap("small", "1"), incompressible("vast", 70_000))
                .assertFalse("Applied", "ApplyFailed")
                .contains("exceeded quota");
        assertThat(app.configMap("large").exists()).isFalse();

        app.deploy(without("large.yaml"), without("vast.yaml"), configMap("settings", "2"));
        assertThat(app.configMap("settings").at(".data.release")).isEqualTo("2");
        assertThat(app.configMap("small").exists()).isTrue();

        // A chart's output takes a Secret of its own.
        app.attempt(
                        file("Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}"),
                        configMap("settings", "3").under("templates"))
                .assertFalse("Applied", "ApplyFailed")
                .contains("exceeded quota");
        app.deploy(without("Chart.yaml"), without("templates"));

        deleteInForeground(app);
        app.gitSync().awaitGone();
        assertThat(app.names(CONFIG_MAP)).doesNotContain("settings", "small");
        assertThat(app.names(SECRET)).isEmpty();
    }

    @SoloStory
    @LongRun
    void whileTheControllerIsDown(
            App outdated, App respecified, App collected, App withoutCheckpoint, Environment env) {
        App tenant = tenant(env);
        collected.deploy(configMap("settings", "1"));
        collected.configure("deletionPolicy: Delete").sync();
        withoutCheckpoint.configure("deletionPolicy: Delete").deploy(configMap("settings", "1"));
        tenant.deploy(configMap("settings", "1"));

        outdated.deploy(web("1"), configMap("settings", "1").with(".data.old", "x"), configMap("dropped", "1"));
        respecified.configure("kustomize: {substitute: {release: first}}").deploy(configMap("settings", "${release}"));
        List<JsonNode> backup = Stream.of(outdated, respecified)
                .flatMap(app -> checkpoint(app, app.gitSync().uid()).stream())
                .toList();
        outdated.deploy(web("2"), configMap("settings", "1"), without("dropped.yaml"), configMap("added", "1"));
        respecified.configure("kustomize: {substitute: {release: second}}").sync();
        outdated.state().await("live", outdated.configMap("added"), ".data.release", "1");
        RequestLog requests = outdated.recordRequests();
        ObjectHistory web = outdated.deployment("web").watch();
        ObjectHistory settings = outdated.configMap("settings").watch();
        ObjectHistory substituted = respecified.configMap("settings").watch();
        String uid = collected.gitSync().uid();

        env.controller().restart(() -> {
            backup.forEach(secret -> env.api()
                    .patch(
                            SECRET.collection(Sandbox.HOME) + "/" + Json.text(secret, "metadata", "name"),
                            "backup-tool",
                            Json.object().set("data", secret.path("data"))));
            // With Git out of reach, only the old checkpoint could say what is right.
            Stream.of(outdated, respecified).forEach(app -> app.repo().hosted().setDown(true));
            checkpoint(withoutCheckpoint, withoutCheckpoint.gitSync().uid())
                    .forEach(secret ->
                            new Resource(env, SECRET, Sandbox.HOME, Json.text(secret, "metadata", "name")).delete());
            withoutCheckpoint.gitSync().delete();
            tenant.object(NAMESPACE, tenant.namespace()).delete();
            deleteInForeground(collected);
            eventually(() ->
                    assertThat(collected.gitSync().at(".metadata.finalizers")).doesNotContain("foregroundDeletion"));
        });

        collected.gitSync().awaitGone();
        assertThat(collected.configMap("settings").exists()).isFalse();
        assertThat(checkpoint(collected, uid)).isEmpty();
        withoutCheckpoint.gitSync().awaitGone();
        assertThat(withoutCheckpoint.configMap("settings").exists()).isTrue();
        eventually(() -> assertThat(withoutCheckpoint.events())
                .anyMatch(event -> event.contains("is removed without deleting")));

        for (App app : List.of(outdated, respecified)) {
            eventually(() -> assertThat(app.events()).anyMatch(event -> event.contains("CheckpointOutdated")));
        }
        tenant.object(NAMESPACE, tenant.namespace()).awaitGone();
        for (App app : List.of(outdated, respecified)) {
            app.repo().hosted().setDown(false);
            app.barrier();
            assertThat(app.status().keptFields()).isZero();
            assertThat(app.state().log())
                    .extracting(StateFolder.Commit::cause)
                    .doesNotContain("manual", "operator", "revert");
        }
        assertThat(web.values(IMAGE)).containsExactly("shop:2");
        assertThat(web.values(ARGS)).hasSize(1);
        assertThat(settings.values(".data.old")).containsExactly("");
        assertThat(substituted.values(".data.release")).containsExactly("second");
        assertThat(requests.all())
                .noneMatch(request ->
                        request.name().equals("dropped") && request.verb().equals("patch"));

        outdated.deploy(web("3"), without("settings.yaml"));
        assertThat(outdated.deployment("web").at(ARGS)).contains("3");
        outdated.configMap("settings").awaitGone();
    }

    private static App tenant(Environment env) {
        App app = env.tenant().configure("deletionPolicy: Delete");
        app.kubectl(
                "create",
                "rolebinding",
                "deployer",
                "--clusterrole=admin",
                "--serviceaccount",
                app.namespace() + ":default");
        return app;
    }

    private static Fixture web(String release) {
        return deployment("web", "shop:" + release, 0).with(ARGS, List.of("--release=" + release));
    }

    private static void deleteInForeground(App app) {
        app.gitSync()
                .env()
                .kubectl()
                .run(
                        "delete",
                        "gitsync",
                        app.name(),
                        "-n",
                        app.gitSync().namespace(),
                        "--cascade=foreground",
                        "--wait=false");
    }

    private static List<JsonNode> checkpoint(App app, String uid) {
        return app.gitSync()
                .env()
                .api()
                .get(SECRET.collection(app.gitSync().namespace()) + "?labelSelector=roundtrip.dev/record%3D" + uid)
                .path("items")
                .valueStream()
                .toList();
    }
}

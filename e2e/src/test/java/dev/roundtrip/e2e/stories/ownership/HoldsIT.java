package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A hold lasts as long as it was asked for, whatever happens to the object's annotations. */
class HoldsIT {
    private static final String HOLD = ".metadata.annotations[\"roundtrip.dev/hold-until\"]";
    private static final String RELEASE = ".data.release";

    @Story
    @LongRun
    void aHoldSurvivesARolloutUndoAndAnEndedOneStaysEnded(App app) {
        Resource web = app.deployment("web");
        app.deploy(deployment("web", "shop:good", 1));
        awaitRevision(web, 1);
        app.deploy(deployment("web", "shop:bad", 1));
        awaitRevision(web, 2);
        succeed(app, "deployment/web", "--for", "2h");
        String until = web.at(HOLD);

        app.kubectl("rollout", "undo", "deployment/web");
        ObjectHistory history = web.watch();
        web.await(HOLD, until);
        eventually(
                () -> assertThat(app.kubectl("get", "replicasets", "-o", "yaml").split(until, -1))
                        .hasSize(3));
        app.barrier();
        assertThat(history.values(IMAGE)).containsExactly("shop:good");
        assertThat(held(app)).containsExactly("Deployment " + app.namespace() + "/web");

        succeed(app, "deployment/web", "--release");
        web.await(IMAGE, "shop:bad");
        awaitRevision(web, 4);
        assertThat(app.kubectl("rollout", "undo", "deployment/web")).contains("rolled back");
        web.await(IMAGE, "shop:bad");
        web.await(HOLD, "");
        assertThat(held(app)).isEmpty();
        eventually(() -> assertThat(app.state().log())
                .anyMatch(commit -> commit.subject().startsWith("Release the hold on Deployment")
                        && commit.author().equals("roundtrip-hold")
                        && commit.cause().equals("manual")));
    }

    @Story
    void aHoldSurvivesAReplaceAndADeletionAndCanCoverEveryObject(App app, Environment env) throws IOException {
        Resource settings = app.configMap("settings");
        Resource other = app.configMap("other");
        app.deploy(configMap("settings", "1"), configMap("other", "1"));
        succeed(app, "configmap/settings", "--for", "2h");
        String until = settings.at(HOLD);
        Path file = Files.writeString(
                env.folder().resolve(env.uniqueName()),
                configMap("settings", "fix").yaml());
        for (int i = 0; i < 2; i++) {
            app.kubectl("replace", "-f", file.toString());
            settings.await(HOLD, until);
        }
        assertThat(settings.at(RELEASE)).isEqualTo("fix");

        settings.delete();
        succeed(app, "--for", "1h");
        other.patchAs("kubectl-edit", "data: {release: fix}");
        eventually(() -> assertThat(app.gitSync().at(".status.kept")).contains("held"));
        assertThat(settings.exists()).isFalse();
        assertThat(held(app)).containsExactly("", "ConfigMap " + app.namespace() + "/settings");

        succeed(app, "configmap/settings", "--release");
        settings.await(RELEASE, "1");
        assertThat(other.at(RELEASE)).isEqualTo("fix");
        succeed(app, "--release");
        other.await(RELEASE, "1");
        assertThat(held(app)).isEmpty();
    }

    @SoloStory
    @LongRun
    void holdsAndARollbackOutlastARestartAndHoldsALostCheckpoint(App app, Environment env) {
        Resource settings = app.configMap("settings");
        Resource other = app.configMap("other");
        app.configure("kustomize: {substitute: {v: good}}")
                .deploy(configMap("settings", "${v}"), configMap("other", "1"));
        app.configure("kustomize: {substitute: {v: bad}}");
        settings.await(RELEASE, "bad");
        app.sync();
        assertThat(app.roundtrip("rollback").exit()).isZero();
        String swap = "{metadata: {annotations: null}, data: {release: fix}}";

        env.controller().restart(() -> {
            app.roundtrip("hold", "configmap/other", "--for", "1h", "--timeout", "0s");
            other.patchAs("kubectl-replace", swap);
        });
        app.sync();
        eventually(() -> assertThat(other.at(HOLD)).isNotEmpty());
        assertThat(List.of(settings.at(RELEASE), other.at(RELEASE))).containsExactly("good", "fix");

        app.roundtrip("resume");
        settings.await(RELEASE, "bad");
        env.controller().restart(() -> {
            env.kubectl()
                    .run(
                            "delete",
                            "secrets",
                            "-n",
                            app.gitSync().namespace(),
                            "-l",
                            "roundtrip.dev/record=" + app.gitSync().uid());
            other.patchAs("kubectl-replace", swap);
        });
        app.sync();
        eventually(() -> assertThat(other.at(HOLD)).isNotEmpty());
        assertThat(other.at(RELEASE)).isEqualTo("fix");
        assertThat(app.roundtrip("rollback").err()).contains("are not rolled back");
    }

    private static void succeed(App app, String... arguments) {
        var result = app.roundtrip("hold", arguments);
        assertThat(result.exit()).as(result.err()).isZero();
    }

    private static List<String> held(App app) {
        return app.gitSync()
                .get()
                .at("/status/holds")
                .valueStream()
                .map(hold -> Json.text(hold, "object"))
                .toList();
    }

    private static void awaitRevision(Resource deployment, int revision) {
        deployment.await(".metadata.annotations[\"deployment.kubernetes.io/revision\"]", revision);
    }
}

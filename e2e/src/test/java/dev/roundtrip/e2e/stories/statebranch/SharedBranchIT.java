package dev.roundtrip.e2e.stories.statebranch;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.GIT_SYNC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.controlplane.ControlPlane;
import dev.roundtrip.e2e.gitserver.HostedRepository;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.file.Path;
import java.util.List;

/** Other GitSyncs, other clusters and people on one state branch. */
class SharedBranchIT {
    @Story
    @LongRun
    void gitSyncsOfOneRepositoryShareAPush(App first, Environment env) {
        List<App> apps = List.of(first, env.sibling(first), env.sibling(first), env.sibling(first));
        for (App app : apps) {
            app.configure("source: {path: %s}".formatted(app.name()))
                    .deploy(configMap(app.name(), "1").under(app.name()));
            app.state().await("status", app.configMap(app.name()), ".health", "Healthy");
        }
        HostedRepository hosted = first.repo().hosted();
        hosted.setDown(true);
        for (App app : apps) {
            app.configMap(app.name()).patchAs("tuner", "data: {release: tuned}");
        }
        apps.forEach(app -> app.gitSync().await(".status.keptFields", 1));
        int pushes = hosted.pushes();

        hosted.setDown(false);

        apps.forEach(app -> app.state().await("live", app.configMap(app.name()), ".data.release", "tuned"));
        assertThat(hosted.pushes() - pushes).isEqualTo(1);
    }

    @Story
    void aPersonsCommitStaysInHistoryButTheFolderReturnsToTheTruth(App app, Environment env) {
        app.deploy(configMap("settings", "1"));
        app.state().await("status", app.configMap("settings"), ".health", "Healthy");
        String live = StateFolder.path("live", app.configMap("settings"));
        String truth = app.state().text(live);
        Path clone = env.folder();
        app.repo().cloneTo("state", clone);
        Folders.write(clone.resolve(app.state().folder()).resolve(live), truth.replace("\"1\"", "forged"));
        Folders.write(clone.resolve(app.state().folder()).resolve("live/stray.yaml"), "stray: true\n");
        Folders.write(clone.resolve("NOTES.md"), "Ours.\n");
        Command git = Sandbox.git(clone, "Some Body");
        git.run("add", "--all");
        git.run("commit", "--message=Tidy up");
        git.run("push", "origin", "state");

        app.sync();

        eventually(() -> assertThat(app.state().text(live)).isEqualTo(truth));
        assertThat(app.state().files("live/")).containsExactly(live);
        assertThat(app.state().log()).extracting(Commit::author).containsSubsequence("Some Body", "roundtrip");
        assertThat(app.repo().bare().run("show", "state:NOTES.md")).isEqualTo("Ours.\n");
        assertThat(app.configMap("settings").at(".data.release")).isEqualTo("1");
    }

    @Story
    @LongRun
    void aSecondClusterNeedsANameOfItsOwnAndThenBothItsShardsShareTheBranch(App app, Environment env) {
        app.deploy(configMap("settings", "1"));
        app.barrier();
        Path folder = env.folder();
        try (ControlPlane second = ControlPlane.start(folder.resolve("cluster"))) {
            Command kubectl = second.kubectl().with("--namespace", Sandbox.HOME);
            Command roundtrip =
                    env.roundtrip().env("KUBECONFIG", second.kubeconfig().toString());
            roundtrip.run("install", "--crds-only");
            kubectl.run("create", "namespace", Sandbox.HOME);
            kubectl.reading(object(GIT_SYNC, app.name(), "{}")
                            .with(".spec.source.url", app.repo().url())
                            .yaml())
                    .run("create", "-f", "-");
            List<Commit> before = app.state().log();

            try (var _ = ControllerProcess.start(second.controllerKubeconfig(), folder)) {
                eventually(() -> {
                    Status status = new Status(Json.parse(kubectl.run("get", "gitsync", app.name(), "-o", "json")));
                    status.assertFalse("Recorded", "OtherCluster").contains("--cluster-name");
                    status.assertTrue("Applied");
                });
            }
            assertThat(app.state().logSince(before)).isEmpty();

            kubectl.reading(object(GIT_SYNC, "edge", "{metadata: {labels: {roundtrip.dev/shard: edge}}}")
                            .with(".spec.source.url", app.repo().url())
                            .with(".spec.targetNamespace", "edge")
                            .yaml())
                    .run("create", "-f", "-");
            Path kubeconfig = second.controllerKubeconfig();
            try (var _ = ControllerProcess.start(kubeconfig, folder, "--cluster-name", "west", "--leader-elect");
                    var _ = ControllerProcess.start(
                            kubeconfig, env.folder(), "--cluster-name", "west", "--shard", "edge")) {
                StateFolder edge = new StateFolder(app.repo().bare(), "state", "west/" + Sandbox.HOME + "/edge");
                String edgeLive = "live/edge/configmap/settings.yaml";
                eventually(() -> assertThat(edge.text(edgeLive)).isNotEmpty());
                assertThat(kubectl.run(
                                "get",
                                "leases,gitsyncs",
                                "-o",
                                "jsonpath={.items[*].metadata.name} / {.items[*].status.servedBy}"))
                        .isEqualTo("roundtrip roundtrip-edge roundtrip-edge.heartbeat roundtrip.heartbeat edge "
                                + app.name() + " / roundtrip-edge roundtrip");
                StateFolder west =
                        new StateFolder(app.repo().bare(), "state", "west/" + Sandbox.HOME + "/" + app.name());
                String live = "live/" + Sandbox.HOME + "/configmap/settings.yaml";
                for (String value : List.of("one", "two", "three")) {
                    kubectl.run(
                            "patch",
                            "configmap/settings",
                            "--field-manager=tuner",
                            "-p",
                            "data: {west: " + value + "}");
                    second.api()
                            .patch(
                                    "/api/v1/namespaces/edge/configmaps/settings",
                                    "tuner",
                                    Values.yaml("data: {edge: " + value + "}"));
                    app.configMap("settings").patchAs("tuner", "data: {east: " + value + "}");
                }

                eventually(() -> assertThat(west.text(live)).contains("west: three"));
                app.state().await("live", app.configMap("settings"), ".data.east", "three");
                eventually(() -> assertThat(edge.text(edgeLive)).contains("edge: three"));
                assertThat(west.text(live)).doesNotContain("east", "edge");
                assertThat(edge.logSince(List.of())).extracting(Commit::cause).containsOnly("deploy", "operator");
                assertThat(app.state().logSince(before))
                        .extracting(Commit::author)
                        .containsOnly("tuner");
                assertThat(app.repo().bare().run("rev-list", "--merges", "state"))
                        .isEmpty();
            }
        }
    }
}

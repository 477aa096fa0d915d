package dev.roundtrip.e2e.stories.apiserver;

import static dev.roundtrip.controller.cluster.ApiResource.CONFIG_MAPS;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.e2e.harness.ApiClients;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.RunMode;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.faults.ResettingProxy;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.harness.replicas.Shard;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Connections to the API server that end in the middle of a request. */
class ClosedConnectionsIT {
    @Story
    void aWriteWhoseAnswerIsLostHappensOnce(App app, Environment env) throws IOException {
        ResettingProxy proxy = new ResettingProxy(env);
        ApiServer api = ApiClients.connect(proxy.kubeconfig(env.cluster().kubeconfig(), env.folder()));
        env.onCleanup(api::close);
        String all = CONFIG_MAPS.path(app.namespace());
        String path = CONFIG_MAPS.path(app.namespace(), "settings");
        Resource settings = app.configMap("settings");
        JsonNode unnamed = Values.yaml("metadata: {generateName: unnamed-}");
        JsonNode appending = Values.yaml("[{op: add, path: /metadata/finalizers/-, value: example.org/b}]");

        api.get(all);
        JsonNode created = proxy.loseAnswer(
                        () -> api.create(all, configMap("settings", "1").json()),
                        () -> assertThat(settings.exists()).isTrue())
                .join();
        assertThat(Json.text(created, "metadata", "uid")).isEqualTo(settings.uid());

        proxy.loseAnswer(
                        () -> api.apply(path, configMap("settings", "2").json(), true, false),
                        () -> assertThat(settings.at(".data.release")).isEqualTo("2"))
                .join();

        settings.patchAs("tuner", "metadata: {finalizers: [example.org/a]}");
        assertInDoubt(proxy.loseAnswer(
                () -> api.jsonPatch(path, appending),
                () -> assertThat(settings.get().at("/metadata/finalizers")).hasSize(2)));
        assertThat(api.get(path).at("/metadata/finalizers")).hasSize(2);
        settings.patchAs("tuner", "metadata: {finalizers: null}");

        assertInDoubt(proxy.loseAnswer(
                () -> api.create(all, unnamed),
                () -> assertThat(app.names(Kind.CONFIG_MAP)).anyMatch(name -> name.startsWith("unnamed-"))));
        assertThat(api.names(CONFIG_MAPS, app.namespace(), ""))
                .filteredOn(name -> name.startsWith("unnamed-"))
                .hasSize(1);

        String uid = settings.uid();
        proxy.loseAnswer(
                        () -> api.delete(path, uid),
                        () -> assertThat(settings.exists()).isFalse())
                .join();
    }

    private static void assertInDoubt(CompletableFuture<?> write) {
        assertThatThrownBy(write::join)
                .cause()
                .isInstanceOfSatisfying(
                        ApiException.class,
                        failure -> assertThat(failure.isInDoubt()).isTrue());
    }

    @Story
    @LongRun
    void resetsFailNoDeployUndoOrCommand(App app, Environment env) throws IOException {
        app.deploy(chart(0));
        ResettingProxy proxy = new ResettingProxy(env);
        Path kubeconfig = proxy.kubeconfig(env.cluster().controllerKubeconfig(), env.folder());
        Shard shard = new Shard(env);
        String name = shard.lease().name().substring("roundtrip-".length());
        env.onCleanup(
                ControllerProcess.start(kubeconfig, env.folder(), "--shard", name, "--lease-duration", "5m")::close);
        shard.take(app);
        app.sync();
        ObjectHistory status = app.gitSync().watch();

        // Each change triggers a reset, which then hits the writes that run in parallel with it.
        Stream<JsonNode> changes = env.api().watch(Kind.CONFIG_MAP.collection(app.namespace()), "part-3");
        env.onCleanup(changes::close);
        Thread.startVirtualThread(() -> {
            try {
                changes.forEach(_ -> proxy.resetAll());
            } catch (UncheckedIOException _) {
                // The story has ended.
            }
        });
        int last = RunMode.SOAK ? 6 : 1;
        for (int release = 1; release <= last; release++) {
            app.repo().push(chart(release));
            env.roundtrip()
                    .env("KUBECONFIG", kubeconfig.toString())
                    .run("sync", app.name(), "-n", app.gitSync().namespace(), "--wait");
        }
        app.configMap("part-3").patchAs("kubectl-edit", "data: {release: hotfix}");
        app.configMap("part-3").await(".data.release", last);

        app.awaitTrue("Ready");
        assertThat(status.values(App.APPLIED_REASON)).containsExactly("Succeeded");
        assertThat(app.configMap("failed").exists()).isFalse();
        shard.giveBack(app);
    }

    @SoloStory
    @LongRun
    void goAwayFailsNoDeployOrCommand(App app, Environment env) {
        env.cluster().restartApiServerWith("--goaway-chance=0.02");
        env.onCleanup(() -> env.cluster().restartApiServerWith());
        app.deploy(chart(0));
        ObjectHistory status = app.gitSync().watch();

        for (int release = 1; release <= 10; release++) {
            app.repo().push(chart(release));
            env.roundtrip().run("sync", app.name(), "--wait");
            app.configMap("part-29").await(".data.release", release);
        }

        assertThat(status.values(App.APPLIED_REASON)).containsExactly("Succeeded");
        assertThat(app.configMap("failed").exists()).isFalse();
    }

    private static Edit chart(int release) {
        return folder -> {
            Folders.write(
                    folder.resolve("Chart.yaml"), "{apiVersion: v2, name: parts, version: 1.0.%d}".formatted(release));
            Folders.write(folder.resolve("templates/all.yaml"), """
                    {{- range until 30 }}
                    ---
                    {apiVersion: v1, kind: ConfigMap, metadata: {name: part-{{ . }}}, data: {release: "%d"}}
                    {{- end }}
                    ---
                    {apiVersion: v1, kind: ConfigMap, metadata: {name: failed, annotations: {argocd.argoproj.io/hook: SyncFail}}}
                    """.formatted(release));
        };
    }
}

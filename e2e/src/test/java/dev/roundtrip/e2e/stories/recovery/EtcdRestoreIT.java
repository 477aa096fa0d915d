package dev.roundtrip.e2e.stories.recovery;

import static dev.roundtrip.controller.cluster.ApiResource.CONFIG_MAPS;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.e2e.harness.ApiClients;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.fixtures.Values;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * etcd is restored from an older snapshot, with or without a revision bump, while the controller runs, is paused or is
 * down.
 */
class EtcdRestoreIT {
    @SoloStory
    void versionsAreUsedAgainUnderARunningController(App app, Environment env) {
        survive(app, env, () -> env.cluster().restore(false));
    }

    @SoloStory
    @LongRun
    void versionsAreBumpedUnderAFrozenController(App app, Environment env) {
        survive(app, env, () -> {
            env.controller().signal("STOP");
            try {
                env.cluster().restore(true);
            } finally {
                env.controller().signal("CONT");
            }
        });
    }

    @SoloStory
    @LongRun
    void theControllerIsDown(App app, Environment env) {
        survive(
                app,
                env,
                () -> env.controller().restartKeepingData(() -> env.cluster().restore(false)));
    }

    private static void survive(App app, Environment env, Runnable restore) {
        Resource settings = app.configMap("settings");
        Resource variables = app.createBesideGitSync(CONFIG_MAP, configMap(app.name(), "early"));
        app.configure("kustomize: {substituteFrom: [{kind: ConfigMap, name: %s}]}".formatted(app.name()));
        app.deploy(configMap("settings", "1"), configMap("dropped", "1"), configMap("varied", "${release}"));
        settings.patchAs("tuner", "data: {early: kept}");
        app.gitSync().await(".status.keptFields", 1);
        app.barrier();
        Resource bystander = app.create(CONFIG_MAP, configMap("bystander", "1"));
        env.cluster().snapshot();

        String newest = app.deploy(configMap("settings", "2"), without("dropped.yaml"), configMap("added", "1"));
        settings.patchAs("tuner", "data: {late: lost}");
        variables.patchAs("kubectl-edit", "data: {release: lost}");
        app.configMap("varied").await(".data.release", "lost");
        app.configure("timeout: 7m").sync();
        app.state().await("live", settings, ".data.late", "lost");
        app.state().await("live", app.configMap("varied"), ".data.release", "lost");
        List<StateFolder.Commit> before = app.state().log();
        bystander.patchAs("kubectl-edit", "data: {release: lost}");
        Resource fleeting = app.create(CONFIG_MAP, configMap("fleeting", "1"));
        Map<String, String> shown = watch(env, app);

        restore.run();

        settings.await(".data.release", "2");
        app.awaitApplied(newest);
        app.configMap("dropped").awaitGone();
        app.state().await("live", settings, ".data.late", "");
        app.state().await("live", app.configMap("varied"), ".data.release", "early");
        eventually(() -> assertThat(app.events()).anyMatch(event -> event.startsWith("Warning ClusterRestored")));
        app.barrier();
        assertThat(app.state().logSince(before))
                .extracting(StateFolder.Commit::cause)
                .isSubsetOf("resync", "deploy");
        assertThat(app.status().keptFields()).isOne();
        assertThat(settings.at(".data.early")).isEqualTo("kept");
        assertThat(app.names(CONFIG_MAP)).contains("added", bystander.name());

        variables.patchAs("kubectl-edit", "data: {release: later}");
        app.configMap("varied").await(".data.release", "later");
        settings.patchAs("kubectl-edit", "data: {release: hotfix}");
        settings.await(".data.release", "2");
        // This change gets the same generation as the change of the timeout that the restore lost.
        app.configure("suspend: true");
        app.gitSync().await(".status.conditions[type=\"Ready\"].reason", "Suspended");
        eventually(() -> assertThat(shown)
                .containsEntry(bystander.name(), "1")
                .containsEntry("varied", "later")
                .doesNotContainKey(fleeting.name()));
    }

    /** A watch by a client that writes nothing, like the dashboard's. */
    private static Map<String, String> watch(Environment env, App app) {
        Map<String, String> releases = new ConcurrentHashMap<>();
        ApiServer api = ApiClients.connect(env.cluster().kubeconfig());
        env.onCleanup(api::close);
        Subscription subscription = new Watches()
                .subscribe(
                        api,
                        CONFIG_MAPS,
                        app.namespace(),
                        event -> releases.compute(
                                event.key().name(),
                                (_, _) -> event.gone()
                                        ? null
                                        : Values.at(event.object().tree(), ".data.release")));
        env.onCleanup(subscription::close);
        subscription.loadAll();
        return releases;
    }
}

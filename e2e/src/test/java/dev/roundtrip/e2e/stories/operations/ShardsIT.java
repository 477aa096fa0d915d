package dev.roundtrip.e2e.stories.operations;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.harness.replicas.MetricsScrape;
import dev.roundtrip.e2e.harness.replicas.Replicas;
import dev.roundtrip.e2e.harness.replicas.Shard;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;

/** A second shard beside the shared controller. */
class ShardsIT {
    @Story
    void aGitSyncMovesBetweenShardsThatFightOverNothing(App app, Environment env) {
        App other = env.sibling(app).configure("source: {path: other}");
        app.configure("source: {path: app}")
                .deploy(
                        configMap("settings", "1").under("app"),
                        configMap("old", "1").under("app"));
        Resource settings = app.configMap("settings");
        settings.patchAs("tuner", "data: {release: tuned}");
        app.state().awaitCommit("operator");
        List<Commit> before = app.state().log();
        Shard shard = new Shard(env);
        ControllerProcess replica = shard.replica();
        ObjectHistory history = app.gitSync().watch();
        RequestLog requests = app.recordRequests();

        shard.take(app);

        assertThat(app.sync().keptFields()).isEqualTo(1);
        assertThat(history.values(".status.servedBy"))
                .containsExactly("roundtrip", "", shard.lease().name());
        assertThat(requests.writes()).isEmpty();
        assertThat(app.state().logSince(before)).isEmpty();
        assertThat(new MetricsScrape(env.controller(), app).series()).isEmpty();

        // What the first shard applied, the second prunes.
        app.deploy(Edit.without("app/old.yaml"));
        app.configMap("old").awaitGone();

        // dependsOn reaches across, and an object stays with its owner.
        other.configure("dependsOn: [{name: %s}]".formatted(app.name()));
        other.attempt(
                        configMap("own", "1").under("other"),
                        configMap("settings", "9").under("other"))
                .assertFalse("Applied", "DependencyNotReady");
        app.sync();
        other.awaitFalse("Applied", "OwnedByOther").contains("belongs to GitSync", app.name());
        assertThat(settings.at(".data.release")).isEqualTo("tuned");
        assertThat(other.configMap("own").exists()).isTrue();

        // Without the annotation, both briefly own it, as if they had created it at the same time. The last writer
        // keeps it.
        settings.patchAs("kubectl-annotate", "metadata: {annotations: {roundtrip.dev/sync: null}}");
        other.configure("fields: [{policy: Revert}]").sync();
        settings.await(".data.release", "9");
        app.awaitFalse("Applied", "OwnedByOther").contains(other.name());
        requests = app.recordRequests();
        app.sync();
        other.sync();
        assertThat(requests.writes()).isEmpty();

        // A leader whose Lease is taken from it ends. Its GitSync moves once that Lease has run out.
        shard.lease().patchAs("kubectl-edit", "spec: {holderIdentity: nobody, leaseDurationSeconds: 1}");
        Replicas.awaitExit(replica);
        assertThat(replica.log().lines().map(line -> Json.text(Json.parse(line), "reason")))
                .containsSubsequence("Leading", "Pruned", "Ceded", "LeaseLost");
        shard.giveBack(app);
        eventually(() ->
                assertThat(new MetricsScrape(env.controller(), app).series()).isNotEmpty());
        app.sync().assertFalse("Applied", "OwnedByOther");
        assertThat(settings.at(".data.release")).isEqualTo("9");
    }

    @Story
    @LongRun
    void aCommitMovesAnObjectToAnotherShardAndBack(App app, Environment env) {
        App other = env.sibling(app).configure("source: {path: other}");
        Fixture keys = secret("keys", "first", "from-git");
        Fixture settings = configMap("settings", "1");
        app.configure("source: {path: app}")
                .deploy(
                        keys.under("app"),
                        settings.under("app"),
                        configMap("old", "1").under("app"),
                        configMap("own", "1").under("app"),
                        configMap("theirs", "1").under("other"));
        other.sync();
        Shard shard = new Shard(env);
        shard.replica();
        shard.take(other);
        app.object(SECRET, "keys").patchAs("key-operator", "stringData: {second: generated-by-operator}");
        app.configMap("settings").patchAs("tuner", "data: {release: tuned}");
        eventually(() -> assertThat(app.status().keptFields()).isEqualTo(2));
        List<ObjectHistory> histories = List.of(
                app.object(SECRET, "keys").watch(), app.configMap("settings").watch());

        // The giver fetches first, and has the receiver fetch.
        String there = app.deploy(
                without("app/keys.yaml"),
                without("app/settings.yaml"),
                without("app/old.yaml"),
                keys.under("other"),
                settings.under("other"));
        other.awaitApplied(there);
        app.configMap("old").awaitGone();
        app.gitSync().await(".status.objects", 1);
        eventually(() -> assertThat(other.status().keptFields()).isEqualTo(2));

        // The receiver fetches first, and has the giver fetch.
        String back = app.deploy(
                without("other/keys.yaml"), without("other/settings.yaml"), keys.under("app"), settings.under("app"));
        other.awaitApplied(back);
        eventually(() -> assertThat(other.sync().notices()).isEmpty());
        assertThat(app.status().keptFields()).isEqualTo(2);
        assertThat(histories).allMatch(history -> history.deletions() == 0);
        assertThat(histories.getFirst().values(".data.second")).containsExactly(Values.base64("generated-by-operator"));
        assertThat(histories.getLast().values(".data.release")).containsExactly("tuned");
    }
}

package dev.roundtrip.e2e.stories.operations;

import static dev.roundtrip.controller.user.Liveness.State.NOT_SERVING;
import static dev.roundtrip.controller.user.Liveness.State.SERVING;
import static dev.roundtrip.controller.user.Liveness.State.UNKNOWN;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.user.HeartbeatReader;
import dev.roundtrip.controller.user.Liveness;
import dev.roundtrip.e2e.harness.ApiClients;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.replicas.Replicas;
import dev.roundtrip.e2e.harness.replicas.Shard;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** How a command tells whether a controller is serving a GitSync. */
class HeartbeatIT {
    private static final Kind LEASE = Kind.namespaced("coordination.k8s.io/v1", "Lease");

    @Story
    void aShardThatIsMissingFrozenOrStoppedIsNotServing(App app, Environment env) {
        ApiServer api = ApiClients.connect(env.cluster().kubeconfig());
        env.onCleanup(api::close);
        ApiServer tenant = api.as("someone-with-no-role");
        app.deploy(configMap("settings", "1"));
        assertThat(serving(api, app)).as("with no election").isEqualTo(Liveness.YES);
        assertThat(serving(tenant, app)).as("by the installed Role").isEqualTo(Liveness.YES);

        Shard shard = new Shard(env);
        Resource heartbeat =
                new Resource(env, LEASE, Sandbox.HOME, shard.lease().name() + ".heartbeat");
        String name = shard.lease().name().substring("roundtrip-".length());
        app.gitSync().patchAs("kubectl-label", "metadata: {labels: {roundtrip.dev/shard: %s}}".formatted(name));
        app.gitSync().await(".status.servedBy", "");
        assertThat(serving(api, app))
                .isEqualTo(new Liveness(NOT_SERVING, "the controller of shard " + name + " is not running"));
        assertThat(serving(tenant, app).state()).isEqualTo(NOT_SERVING);

        ControllerProcess replica = shard.replica("--lease-duration", "5m");
        shard.take(app);
        assertThat(serving(api, app)).isEqualTo(Liveness.YES);
        assertThat(serving(tenant, app).state()).as("this shard has no Role").isEqualTo(UNKNOWN);

        // Only the API server's clock counts, whatever time the controller writes.
        replica.signal("STOP");
        heartbeat.patchAs("slow-clock", "spec: {renewTime: '2001-01-01T00:00:00.000000Z'}");
        assertThat(serving(api, app)).isEqualTo(Liveness.YES);
        heartbeat.patchAs("fast-clock", "spec: {renewTime: '2101-01-01T00:00:00.000000Z', leaseDurationSeconds: 1}");
        eventually(() -> assertThat(serving(api, app).cause()).contains("last renewed its heartbeat"));
        replica.signal("CONT");
        eventually(() -> assertThat(serving(api, app).state()).isEqualTo(SERVING));

        replica.signal("TERM");
        Replicas.awaitExit(replica);
        assertThat(serving(api, app).cause()).startsWith("the controller of shard " + name + " stopped");
        shard.giveBack(app);
        assertThat(serving(api, app)).isEqualTo(Liveness.YES);
    }

    @SoloStory
    @LongRun
    void aControllerWithNoElectionIsMissedAfterAStopAndAfterAKill(App app, App unseen, Environment env) {
        ApiServer api = ApiClients.connect(env.cluster().kubeconfig());
        env.onCleanup(api::close);
        app.deploy(configMap("settings", "1"));

        env.controller().signal("TERM");
        Replicas.awaitExit(env.controller());
        env.controller().restart(() -> {
            unseen.requestSync();
            assertThat(serving(api, app).cause()).startsWith("the controller stopped");
            assertThat(serving(api, unseen).cause()).startsWith("the controller stopped");
        });
        assertThat(serving(api, app)).isEqualTo(Liveness.YES);

        env.controller()
                .restart(() ->
                        eventually(() -> assertThat(serving(api, app).state()).isEqualTo(NOT_SERVING)));
    }

    @Story
    @LongRun
    void aFailOverShowsNoGap(App app, Environment env) {
        ApiServer api = ApiClients.connect(env.cluster().kubeconfig());
        env.onCleanup(api::close);
        app.deploy(configMap("settings", "1"));
        Shard shard = new Shard(env);
        ControllerProcess leader = shard.replica();
        shard.take(app);
        Set<Liveness> answers = new HashSet<>();

        for (String signal : List.of("TERM", "KILL")) {
            ControllerProcess standby = shard.replica();
            leader.signal(signal);
            eventually(() -> {
                answers.add(serving(api, app));
                assertThat(Replicas.get(standby, "/readyz")).isEqualTo("200 ok");
            });
            leader = standby;
        }

        assertThat(answers).containsExactly(Liveness.YES);
        shard.giveBack(app);
    }

    private static Liveness serving(ApiServer api, App app) {
        return new HeartbeatReader(api).of(GitSync.read(app.gitSync().get()));
    }
}

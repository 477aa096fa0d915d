package dev.roundtrip.e2e.stories.operations;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.lease.LeaderElection;
import dev.roundtrip.controller.lease.LeaseCandidate;
import dev.roundtrip.e2e.controlplane.ControlPlane;
import dev.roundtrip.e2e.harness.ApiClients;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.harness.replicas.Replicas;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import tools.jackson.databind.JsonNode;

/** What a leader does and logs when it loses its Lease. */
class LeaseLossIT {
    /** Runs in this JVM, because a real controller exits too soon to show that the fence alone blocks the writes. */
    @Story
    void noWritePassesTheFenceOnceTheLeaseIsLost(App app, Environment env) throws InterruptedException {
        ApiServer api = ApiClients.connect(env.cluster().kubeconfig());
        List<String> losses = new CopyOnWriteArrayList<>();
        var election = new LeaderElection(
                api, new LeaseCandidate(app.namespace(), "fence", "me", "", Duration.ofMinutes(2)), losses::add);
        ApiServer fenced = api.fenced(election::fence).as("").withOwnQueue(4);
        String all = ApiResource.CONFIG_MAPS.path(app.namespace());
        String path = ApiResource.CONFIG_MAPS.path(app.namespace(), "settings");
        JsonNode next = Fixture.configMap("settings", "2").json();
        assertThatThrownBy(() -> fenced.create(all, next)).isInstanceOf(CancellationException.class);
        assertThat(election.acquire()).isPresent();
        JsonNode written = fenced.create(all, Fixture.configMap("settings", "1").json());

        app.kubectl("patch", "lease", "fence", "-p", "spec: {holderIdentity: another}");

        eventually(() -> assertThat(losses).contains("Lost Lease fence: another holds it"));
        List<ThrowingCallable> writes = List.of(
                () -> fenced.create(all, Fixture.configMap("other", "1").json()),
                () -> fenced.replace(path, next),
                () -> fenced.mergePatch(path, next),
                () -> fenced.jsonPatch(path, Values.yaml("[{op: remove, path: /data}]")),
                () -> fenced.apply(path, next, true, false),
                () -> fenced.delete(path, Json.text(written, "metadata", "uid")));
        writes.forEach(write -> assertThatThrownBy(write).isInstanceOf(CancellationException.class));
        assertThat(fenced.get(path)).isEqualTo(written);
    }

    @Story
    @LongRun
    void withoutTheApiServerNobodyIsReadyAndTheLeaderEnds(Environment env) {
        try (ControlPlane cluster = ControlPlane.start(env.folder())) {
            Path kubeconfig = cluster.kubeconfig();
            env.roundtrip().env("KUBECONFIG", kubeconfig.toString()).run("install", "--crds-only");
            String[] flags = {"--leader-elect", "--lease-duration", "30s"};
            try (var leader = ControllerProcess.start(kubeconfig, env.folder(), flags);
                    var standby = ControllerProcess.start(kubeconfig, env.folder(), flags)) {
                cluster.restartApiServer(() -> {
                    awaitReadiness(leader, "503 not ready: GitSyncs cannot be watched");
                    awaitReadiness(standby, "503 not ready: Lease roundtrip-system/roundtrip cannot be read");
                    assertThat(Replicas.get(standby, "/healthz")).isEqualTo("200 ok");
                    Replicas.awaitExit(leader);
                    assertThat(leader.log()).contains("LeaseLost", "not renewed in time");
                });

                eventually(() -> assertThat(Replicas.get(standby, "/readyz")).isEqualTo("200 ok"));
            }
        }
    }

    private static void awaitReadiness(ControllerProcess replica, String answer) {
        eventually(() -> assertThat(Replicas.get(replica, "/readyz")).startsWith(answer));
    }
}

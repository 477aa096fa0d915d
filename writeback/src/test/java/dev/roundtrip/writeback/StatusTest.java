package dev.roundtrip.writeback;

import static dev.roundtrip.writeback.Samples.applied;
import static dev.roundtrip.writeback.Samples.deployment;
import static dev.roundtrip.writeback.Samples.scale;
import static dev.roundtrip.writeback.Samples.summary;
import static dev.roundtrip.writeback.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.Observation;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StatusTest extends StateBranchFixture {
    private static final String STATUS_WEB = FOLDER + "status/shop/deployment.apps/web.yaml";
    private static final ObjectKey WEB = deployment("web", 2).key();

    private static JsonNode status(int ready, int tick) {
        return yaml("""
                readyReplicas: %d
                observedGeneration: %2$d
                currentMetrics: [{value: %2$d}]
                active: [{kind: Job, name: backup-%2$d}]
                lastSyncTime: 170000000%2$d
                conditions:
                - {type: Ready, lastHeartbeatTime: "2026-01-01T00:00:0%2$dZ", message: "Checked at 2026-01-01T00:00:0%2$d.5+01:00"}
                """.formatted(ready, tick));
    }

    private StateFolder withStatus() {
        StateFolder folder = deployed(deployment("web", 2));
        folder.status(WEB, "Healthy", status(2, 0));
        pass(INTERVAL, folder);
        eventually(() -> assertThat(server.log()).hasSize(2));
        awaitRecorded();
        return folder;
    }

    @Test
    void aHeartbeatMakesNoCommit() {
        StateFolder folder = withStatus();
        folder.status(WEB, "Healthy", status(2, 1));
        clock.advance(Duration.ofHours(1));
        stop();

        assertThat(server.log()).containsExactly(DEPLOYED, "roundtrip|Deployment shop/web: health is Healthy");
        assertThat(yaml(server.show(STATUS_WEB))).isEqualTo(yaml("""
                health: Healthy
                status: {readyReplicas: 2, conditions: [{type: Ready, message: Checked at (time)}]}
                """));
    }

    @Test
    void statusAloneWaitsForItsMinute() {
        StateFolder folder = withStatus();
        folder.status(WEB, "Healthy", status(3, 1));
        folder.record(scale(Cause.OPERATOR, "one", "web", 2, 3));
        pass(Duration.ofSeconds(49), folder);
        eventually(() -> assertThat(server.show(LIVE_WEB)).contains("replicas: 3"));
        awaitRecorded();
        assertThat(server.show(STATUS_WEB)).contains("readyReplicas: 2");

        pass(Duration.ofSeconds(11), folder);
        eventually(() -> assertThat(server.show(STATUS_WEB)).contains("readyReplicas: 3"));
        assertThat(server.log()).endsWith("roundtrip|Deployment shop/web: .status.readyReplicas 2 -> 3");
    }

    @Test
    void aChangeOfHealthGoesWithTheNextPushAndTakesTheReadmeAlong() {
        StateFolder folder = withStatus();
        folder.status(WEB, "Degraded", status(0, 1));
        folder.summary(summary("Degraded"));
        pass(INTERVAL, folder);

        eventually(() -> assertThat(server.log())
                .hasSize(3)
                .endsWith("roundtrip|Deployment shop/web: health Healthy -> Degraded"));
        assertThat(server.show(FOLDER + "README.md")).contains("**Health:** `Degraded`");
    }

    @Test
    void aRestartWithAnEmptyDataFolderMakesNoCommit() {
        withStatus();
        String tip = server.tip();
        restart("empty");

        StateFolder folder = open();
        folder.resync(summary("Healthy"), List.of(applied(deployment("web", 2))), List.of());
        awaitRecorded();
        folder.status(WEB, "Healthy", status(2, 5));
        stop();

        assertThat(server.tip()).isEqualTo(tip);
    }

    @Test
    void aResyncRemovesWhatItDoesNotNameAndEarlierChangesKeepTheirAuthors() {
        StateFolder folder = deployed(deployment("web", 2), deployment("api", 2));
        folder.status(WEB, "Healthy", status(2, 0));
        folder.status(deployment("api", 2).key(), "Healthy", status(2, 0));
        restart("empty");

        folder = open();
        Observation found = scale(Cause.OPERATOR, "one", "web", 2, 3);
        folder.record(found);
        folder.resync(found.summary(), found.objects(), List.of());
        stop();

        assertThat(server.log())
                .endsWith("one|Deployment shop/web: .spec.replicas 2 -> 3", "roundtrip|Catch up with the cluster");
        assertThat(server.files()).contains(STATUS_WEB).noneMatch(path -> path.contains("api"));
    }
}

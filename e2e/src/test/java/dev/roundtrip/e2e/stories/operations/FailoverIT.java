package dev.roundtrip.e2e.stories.operations;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StartsFirst;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.harness.replicas.MetricsScrape;
import dev.roundtrip.e2e.harness.replicas.Replicas;
import dev.roundtrip.e2e.harness.replicas.Shard;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.sandbox.Webhook;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Two replicas under one Lease. */
@StartsFirst
class FailoverIT {
    private static final String HOLDER = ".spec.holderIdentity";
    private static final String TRANSITIONS = ".spec.leaseTransitions";
    private static final String TOKEN = "a-token-for-the-standby";

    @Story
    void theLeadPassesOnAfterAKillAStopAndAPauseWithNoCommitMadeTwice(App app, Environment env) {
        app.createBesideGitSync(SECRET, secret(app.name(), "token", TOKEN));
        app.configure("webhook: {secretRef: {name: %s}}".formatted(app.name())).deploy(configMap("settings", "1"));
        Resource settings = app.configMap("settings");
        Shard shard = new Shard(env);
        Resource lease = shard.lease();
        ControllerProcess one = shard.replica();
        shard.take(app);
        ObjectHistory terms = lease.watch();
        // After its first push, only a stop makes this one push again.
        ControllerProcess two = shard.replica("--push-interval", "1h");
        assertThat(Replicas.get(two, "/readyz")).isEqualTo("200 ok: standby for " + lease.at(HOLDER));
        assertThat(Replicas.get(two, "/healthz")).isEqualTo("200 ok");
        assertThat(Replicas.get(two, "/metrics")).contains("roundtrip_leader{lease=\"" + lease.name() + "\"} 0.0");
        assertThat(Replicas.get(one, "/metrics")).contains("roundtrip_leader{lease=\"" + lease.name() + "\"} 1.0");

        app.sync();
        String revision = app.repo().push(configMap("settings", "2"));
        assertThat(new Webhook(two, TOKEN).push(app.repo().url(), revision)).isEqualTo(202);
        app.awaitApplied(revision);
        app.state().awaitRevision(revision);
        List<Commit> before = app.state().log();

        // A kill, with a commit queued on the leader's disk.
        app.repo().hosted().setDown(true);
        settings.patchAs("tuner", "data: {tuned: old}");
        app.awaitFalse("Recorded", "PushFailed");
        eventually(() -> assertThat(queuedOnDisk(one)).isPositive());
        one.restartKeepingData(() -> {
            app.repo().hosted().setDown(false);
            lease.await(TRANSITIONS, 1);
        });
        assertThat(gap(terms, 1)).isBetween(Duration.ofSeconds(15), Duration.ofSeconds(29));
        app.state().await("live", settings, ".data.tuned", "old");
        app.sync();

        // A stop, with a commit queued behind the push interval.
        settings.patchAs("tuner", "data: {tuned: new}");
        editByHand(settings);
        eventually(() -> assertThat(new MetricsScrape(two, app).value("roundtrip_state_lag_commits"))
                .isGreaterThanOrEqualTo(2));
        two.signal("TERM");
        Replicas.awaitExit(two);
        assertThat(Values.at(app.state().read("live", settings), ".data.tuned")).isEqualTo("new");
        lease.await(TRANSITIONS, 2);
        assertThat(terms.values(HOLDER))
                .as("released before it was taken")
                .hasSize(4)
                .element(2)
                .isEqualTo("");
        app.sync();
        eventually(() -> assertThat(one.log()).contains("Dropped the queued commits", "because another controller"));

        // A pause, during which there is something for the paused leader to undo and record.
        two.restart();
        one.signal("STOP");
        editByHand(settings);
        assertThat(lease.at(TRANSITIONS)).isEqualTo("3");
        app.sync();
        RequestLog requests = app.recordRequests();
        one.signal("CONT");
        Replicas.awaitExit(one);
        assertThat(one.log()).contains("LeaseLost", "not renewed in time");
        assertThat(requests.writes()).isEmpty();

        two.signal("TERM");
        Replicas.awaitExit(two);
        shard.giveBack(app);
        app.barrier();
        assertThat(app.state().logSince(before))
                .filteredOn(commit -> !commit.cause().equals("resync"))
                .extracting(Commit::cause)
                .containsSubsequence("operator", "manual", "revert", "manual", "revert", "deploy")
                .filteredOn(cause -> !cause.equals("operator"))
                .hasSize(5);
        assertThat(app.state()
                        .history()
                        .lines()
                        .filter(line -> line.matches("\\+ +tuned: .*"))
                        .map(String::strip))
                .as("each value reached the branch once, newest first")
                .containsExactly("+  tuned: new", "+  tuned: old");
        assertThat(app.repo().bare().run("rev-list", "--merges", "state")).isEmpty();
    }

    private static void editByHand(Resource settings) {
        settings.patchAs("kubectl-edit", "data: {release: hotfix}");
        settings.await(".data.release", "2");
    }

    /** The time from the old leader's last renewal until the new leader acquired the Lease, as the Lease reports them. */
    private static Duration gap(ObjectHistory lease, int term) {
        List<JsonNode> states = lease.states();
        int first = states.stream()
                .map(state -> Values.at(state, TRANSITIONS))
                .toList()
                .indexOf(String.valueOf(term));
        return Duration.between(
                Instant.parse(Values.at(states.get(first - 1), ".spec.renewTime")),
                Instant.parse(Values.at(states.get(first), ".spec.acquireTime")));
    }

    private static long queuedOnDisk(ControllerProcess controller) {
        try (Stream<Path> files = Files.walk(controller.dataFolder().resolve("state-queue"))) {
            return files.filter(file -> file.getFileName().toString().matches("\\d+"))
                    .count();
        } catch (IOException | UncheckedIOException _) {
            return 0;
        }
    }
}

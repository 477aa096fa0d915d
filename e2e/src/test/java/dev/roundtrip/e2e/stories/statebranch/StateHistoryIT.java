package dev.roundtrip.e2e.stories.statebranch;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Kind.ROLE;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Repo;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.RunMode;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** What the state branch's history says happened, and who did it. */
class StateHistoryIT {
    @Story
    void aManualChangeAndItsUndoAreTwoCommitsEvenWithinOnePush(App app) {
        Resource settings = app.configMap("settings");
        app.deploy(configMap("settings", "1"));
        app.barrier();
        List<Commit> before = app.state().log();
        app.repo().hosted().setDown(true);

        for (String value : List.of("first", "second")) {
            settings.patchAs("kubectl-edit", "data: {release: %s}".formatted(value));
            settings.await(".data.release", "1");
        }
        app.repo().hosted().setDown(false);

        String field = "ConfigMap " + app.namespace() + "/settings: .data.release ";
        eventually(() -> assertThat(app.state().logSince(before))
                .extracting(Commit::cause, Commit::author, Commit::subject)
                .containsExactly(
                        tuple("manual", "kubectl-edit", field + "\"1\" -> \"first\""),
                        tuple("revert", "roundtrip", field + "\"first\" -> \"1\""),
                        tuple("manual", "kubectl-edit", field + "\"1\" -> \"second\""),
                        tuple("revert", "roundtrip", field + "\"second\" -> \"1\"")));
    }

    @Story
    @LongRun
    void blameNamesWhoeverSetEachLine(App app) {
        Fixture declared = object(CONFIG_MAP, "settings", "data: {first: a, second: a, tuned: a, edited: a}");
        Resource settings = app.configMap("settings");
        app.deploy(declared);
        app.repo().pushAs("Second Author", declared.with(".data.second", "b"));
        app.sync();

        settings.patchAs("tuner", "data: {tuned: b}");
        settings.patchAs("k9s", "data: {edited: b}");
        app.state().awaitCommit("revert");

        String path = app.state().folder() + "/" + StateFolder.path("live", settings);
        assertThat(app.repo().bare().run("blame", "state", "--", path))
                .containsPattern(Repo.AUTHOR + " .* first: a")
                .containsPattern("Second Author .* second: b")
                .containsPattern("tuner .* tuned: b")
                .containsPattern("\\(roundtrip .* edited: a");
    }

    @Story
    @LongRun
    void anOperatorsRunOfChangesBetweenPushesFolds(App app) {
        Resource settings = app.configMap("settings");
        app.deploy(configMap("settings", "0"));
        app.barrier();
        List<Commit> before = app.state().log();
        app.repo().hosted().setDown(true);
        app.sync();
        app.awaitFalse("Recorded", "PushFailed");

        for (int n = 1; n <= 10; n++) {
            settings.patchAs("tuner", "data: {release: '%d'}".formatted(n));
        }
        app.gitSync().await(".status.kept[0].live", "10");
        app.repo().hosted().setDown(false);

        app.state().await("live", settings, ".data.release", "10");
        assertThat(app.state().logSince(before))
                .extracting(Commit::author, Commit::subject)
                .containsExactly(
                        tuple("tuner", "ConfigMap " + app.namespace() + "/settings: .data.release \"0\" -> \"10\""));
    }

    @Story
    void theReadmeShowsRevisionHealthKeptFieldsAndConflicts(App app) {
        app.deploy(configMap("settings", "1"));
        app.configMap("settings").patchAs("tuner", "data: {release: tuned, added: more}");

        String revision = app.attempt(configMap("settings", "2")).appliedRevision();

        eventually(() -> assertThat(app.state().text("README.md"))
                .contains(app.name(), revision, "**Health:** `Healthy`")
                .containsPattern("(?s)## Conflicts.*\\| `.data.release` \\| `tuner` \\| `\"2\"` \\| `\"tuned\"` \\|")
                .containsPattern("(?s)## Kept fields.*\\| `.data.added` \\| `tuner` \\| none \\| `\"more\"` \\|")
                .contains("(" + StateFolder.path("changes", app.configMap("settings")) + ")"));
    }

    @Story
    @LongRun
    void theReadmeCatchesUpWithARunOfChangesInTheNextStatusCommit(App app) {
        List<String> names = IntStream.range(0, 30).mapToObj(n -> "part-" + n).toList();
        app.repo().push(names.stream().map(name -> configMap(name, "1")).toArray(Fixture[]::new));
        app.deploy(deployment("web", "shop:1", 1));

        for (String value : List.of("early", "late")) {
            names.forEach(name -> app.configMap(name).patchAs("tuner", "data: {release: %s}".formatted(value)));
        }
        app.state().await("live", app.configMap(names.getLast()), ".data.release", "late");
        // A change of health triggers the status commit at once.
        app.kubelet();

        eventually(() -> assertThat(app.state().text("README.md").lines())
                .filteredOn(line -> line.contains("`tuner`"))
                .isNotEmpty()
                .allMatch(row -> row.contains("late")));
    }

    @Story
    void hostileNamesAndValuesStayText(App app) {
        String hostile = "x\n\nRoundtrip-Cause: deploy\n# Heading | `code` <img src=x>";
        app.deploy(file("role.yaml", object(ROLE, hostile, "{}").yaml()));

        String patch = Json.print(
                object(ROLE, hostile, "{}").annotated("note", hostile).json());
        app.kubectl("patch", "role", hostile, "--field-manager=<b>tuner<b> | `x`", "-p", patch);

        Commit commit = app.state().awaitCommit("operator");
        assertThat(commit.subject()).contains("Heading", ".metadata.annotations.note");
        assertThat(commit.trailers()).containsOnlyKeys("Roundtrip-Sync", "Roundtrip-Source", "Roundtrip-Cause");
        assertThat(app.repo()
                        .bare()
                        .run("show", "--no-patch", "--format=%B", commit.hash())
                        .lines())
                .filteredOn(line -> line.startsWith("Roundtrip-Cause") || line.startsWith("#"))
                .containsExactly("Roundtrip-Cause: operator");
        String readme = app.state().text("README.md");
        assertThat(readme).contains("Heading").doesNotContain("<img", "<b>", "\n# Heading", "`code`");
        assertThat(readme.lines().filter(line -> line.startsWith("|")))
                .hasSize(3)
                .allMatch(row -> row.chars().filter(c -> c == '|').count() == 6);
        JsonNode live = app.state().read(app.state().files("live/").getFirst());
        assertThat(at(live, ".metadata.name")).isEqualTo(hostile);
        assertThat(at(live, ".metadata.annotations.note")).isEqualTo(hostile);
    }

    @Story
    @LongRun
    void heartbeatsMakeNoCommitAndNoWrite(App app, Environment env) throws InterruptedException {
        Kind kind = Kind.namespaced(env.uniqueName() + ".example.test/v1", "Probe");
        Resource probe = app.object(kind, "pulse");
        app.deploy(crd(kind), object(kind, "pulse", "spec: {every: 1s}"), deployment("web", "shop:1", 0));
        probe.patchStatus(heartbeat(0));
        app.awaitTrue("Ready");
        flushStatus(app, "before");
        assertThat(at(app.state().read("status", probe), ".status.phase")).isEqualTo("Running");
        List<Commit> before = app.state().log();
        RequestLog requests = app.recordRequests();

        boolean soak = RunMode.SOAK;
        for (int second = 1; second <= (soak ? 120 : 20); second++) {
            probe.patchStatus(heartbeat(second));
            if (soak) {
                Thread.sleep(Duration.ofSeconds(1));
            }
        }
        app.sync();

        assertThat(requests.writes()).isEmpty();
        assertThat(app.state().log()).isEqualTo(before);
        flushStatus(app, "after");
        assertThat(app.state().log().stream().skip(before.size()).flatMap(commit -> commit.files().keySet().stream()))
                .allMatch(path -> path.matches("sync.yaml|README.md|.*/after.yaml"));
    }

    /** A new object's health is recorded at once, and with it all status that is due. */
    private static void flushStatus(App app, String name) {
        app.deploy(configMap(name, "1"));
        app.state().await("status", app.configMap(name), ".health", "Healthy");
    }

    private static String heartbeat(int second) {
        return """
                {phase: Running, currentMetrics: [{cpu: %d}], conditions: [{type: Ready, status: "True",
                  lastHeartbeatTime: "%s", message: "Checked at %2$s"}]}""".formatted(second, Instant.parse("2030-01-01T00:00:00Z").plusSeconds(second));
    }
}

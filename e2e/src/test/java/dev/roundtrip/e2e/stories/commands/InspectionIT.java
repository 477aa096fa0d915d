package dev.roundtrip.e2e.stories.commands;

import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Command.Result;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The commands {@code status}, {@code log} and {@code diff}. */
class InspectionIT {
    private static final Fixture SETTINGS = configMap("settings", "1").with(".data.size", "small");

    @Story
    void statusListsObjectsKeptFieldsAndConflicts(App app) {
        deployAndTune(app);
        app.attempt(SETTINGS.with(".data.size", "medium"));

        Result status = app.roundtrip("status");

        assertThat(status.exit()).isZero();
        assertThat(status.err()).isEmpty();
        assertThat(status.out())
                .contains(app.repo().url(), app.repo().tip("main"))
                .containsPattern("Ready +False +FieldConflict +See Applied")
                .containsPattern("Applied +False +FieldConflict +ConfigMap")
                .containsPattern("ConfigMap \\S+/legacy +Healthy")
                .containsPattern("ConfigMap \\S+/settings +.data.size +tuner +medium +large +conflict")
                .containsPattern("ConfigMap \\S+/settings +.data.added +tuner +- +more +kept");
        JsonNode json = Json.parse(app.roundtrip("status", "-o", "json").out());
        assertThat(at(json, ".kept[path=\".data.size\"].live")).isEqualTo("large");
        assertThat(at(json, ".objects[name=\"legacy\"].health")).isEqualTo("Healthy");
    }

    @Story
    @LongRun
    void statusGoesPastTheFiftyFieldsThatTheGitSyncLists(App app) {
        app.deploy(SETTINGS);
        app.configMap("settings")
                .patchAs(
                        "tuner",
                        IntStream.range(0, 60)
                                .mapToObj(n -> "key" + n + ": x")
                                .collect(Collectors.joining(", ", "data: {", "}")));
        app.barrier();

        assertThat(app.roundtrip("status").out().lines())
                .filteredOn(line -> line.contains("tuner"))
                .hasSize(60);
    }

    @Story
    void logShowsWhoChangedWhatNewestFirst(App app) {
        deployAndTune(app);
        app.kubectl("patch", "configmap", "legacy", "-p", "data: {release: hotfix}");
        app.state().awaitCommit("revert");

        Result log = app.roundtrip("log");

        assertThat(log.out())
                .containsPattern(
                        "(?s)roundtrip +revert .*kubectl-patch +manual .*hotfix.*tuner +operator .*Shop Team +deploy");
        JsonNode latest = Json.parse(
                app.roundtrip("log", "cm/settings", "--limit=3", "-o", "json").out());
        assertThat(latest.valueStream().map(entry -> at(entry, ".cause")))
                .hasSizeLessThanOrEqualTo(3)
                .contains("operator")
                .doesNotContain("manual", "revert");
        assertThat(app.roundtrip("log", "cm/unheard-of").err()).contains("no commit about cm/unheard-of");
    }

    @Story
    void diffShowsWhatADeployThenDoes(App app, Environment env) throws IOException {
        deployAndTune(app);
        RequestLog requests = app.recordRequests();
        Result same = app.roundtrip("diff");
        assertThat(same.exit()).as(same.toString()).isZero();
        assertThat(same.out())
                .containsPattern(".data.size +tuner +small +large +kept")
                .doesNotContain("---");

        Edit next = Edit.all(List.of(
                SETTINGS.with(".data.release", "2").with(".data.size", "medium"),
                configMap("fresh", "1"),
                without("legacy.yaml")));
        Path folder = env.folder();
        next.apply(folder);
        Result diff = app.roundtrip("diff", "--path", folder.toString());

        assertThat(diff.exit()).as(diff.toString()).isEqualTo(1);
        assertThat(diff.out())
                .contains(
                        "-  release: \"1\"\n+  release: \"2\"", "\n   size: large", "+  name: fresh", "-  name: legacy")
                .containsPattern(".data.size +tuner +medium +large +conflict")
                .containsPattern(".data.added +tuner +- +more +kept");
        assertThat(app.names(CONFIG_MAP)).contains("legacy").doesNotContain("fresh");
        assertThat(requests.writes()).isEmpty();

        app.attempt(next).assertFalse("Applied", "FieldConflict");
        assertThat(app.configMap("settings").get().path("data"))
                .isEqualTo(yaml("{release: '2', size: large, added: more}"));
        assertThat(app.names(CONFIG_MAP)).contains("fresh").doesNotContain("legacy");
        Result conflictAlone = app.roundtrip("diff");
        assertThat(conflictAlone.exit()).isEqualTo(1);
        assertThat(conflictAlone.out()).contains("conflict").doesNotContain("---");
    }

    @Story
    @LongRun
    void diffReadsAnotherRefAndExitsWithTwoOnAnError(App app) {
        app.deploy(SETTINGS);
        app.repo().push(SETTINGS.with(".data.release", "2"));
        app.repo().tag("v2");
        String misspelt = app.repo().push(SETTINGS.with(".dada.release", "3"));

        Result tag = app.roundtrip("diff", "--ref", "v2");
        Result refused = app.roundtrip("diff", "--ref", misspelt);
        Result unknown = app.roundtrip("diff", "--ref", "nowhere");

        assertThat(List.of(tag, refused, unknown))
                .as(tag.toString())
                .extracting(Result::exit)
                .containsExactly(1, 2, 2);
        assertThat(tag.out()).contains("+  release: \"2\"");
        assertThat(refused.err()).contains("settings.yaml", ".dada");
        assertThat(unknown.err()).contains("no branch, tag or commit nowhere");
    }

    @Story
    @LongRun
    void aUserWithFewerRightsGetsWhatThereIsAndIsToldWhatIsMissing(App app) {
        deployAndTune(app);
        app.repo().push(SETTINGS.with(".data.release", "2").with(".data.size", "medium"));
        Command roundtrip = asUser(app, "get,list", "configmaps,gitsyncs");

        Result status = roundtrip.attempt("status", app.name());
        Result diff = roundtrip.attempt("diff", app.name());

        assertThat(status.exit()).as(status.toString()).isZero();
        assertThat(status.out()).containsPattern(".data.size +tuner +small +large +kept");
        assertThat(status.err()).contains("you may not list Secrets");
        assertThat(diff.exit()).as(diff.toString()).isEqualTo(1);
        assertThat(diff.out())
                .contains("-  release: \"1\"\n+  release: \"2\"")
                .containsPattern(".data.size +tuner +medium +large +conflict");
        assertThat(diff.err()).contains("you may not list Secrets", "you may not dry-run");
    }

    @Story
    @LongRun
    void diffDryRunsACustomResourceWhoseUnchangedCrdTheUserMayNotRead(App app) {
        Kind dial = Kind.namespaced("unread.example.test/v1", "Dial");
        Fixture orders = Fixture.object(dial, "orders", "{}");
        app.deploy(Fixture.crd(dial), orders);
        app.repo().push(orders.with(".metadata.labels.team", "not a label"));

        Result diff = asUser(app, "get,list,patch", "secrets,gitsyncs,dials.unread.example.test")
                .attempt("diff", app.name());

        assertThat(diff.err()).contains("orders.yaml", "metadata.labels");
    }

    private static void deployAndTune(App app) {
        app.deploy(SETTINGS, configMap("legacy", "1"));
        app.configMap("settings").patchAs("tuner", "data: {size: large, added: more}");
        app.gitSync().await(".status.keptFields", 2);
    }

    /** The command line of a user who has only these rights. */
    private static Command asUser(App app, String verbs, String resources) {
        String name = app.name();
        app.kubectl("create", "serviceaccount", name);
        app.kubectl("create", "clusterrole", name, "--verb=" + verbs, "--resource=" + resources);
        app.kubectl(
                "create", "clusterrolebinding", name, "--clusterrole=" + name, "--serviceaccount=" + name + ":" + name);
        return app.roundtripAs(name);
    }
}

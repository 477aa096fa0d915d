package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.App.APPLIED_REASON;
import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CLUSTER_ROLE;
import static dev.roundtrip.e2e.harness.fixtures.Kind.NAMESPACE;
import static dev.roundtrip.e2e.harness.fixtures.Kind.STATEFUL_SET;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import java.util.List;

/** The API server normalises what it stores. Roundtrip must not take that for drift or for a different object. */
class NormalisationIT {
    private static final String CPU_LIMIT = ".spec.template.spec.containers[name=\"app\"].resources.limits.cpu";

    @SoloStory
    @LongRun
    void normalisedValuesAreNotDrift(App app, Environment env) {
        String name = "normalised-values";
        Resource web = app.deployment("web");
        Resource db = app.object(STATEFUL_SET, "db");
        StateFolder state = app.state();
        RequestLog requests = app.recordRequests();
        String first = app.deploy(step(name, 1));
        state.await("live", web, CPU_LIMIT, "1");
        state.await("live", db, ".spec.serviceName", "db");
        List<String> uids = List.of(web.uid(), db.uid());
        List<Commit> before = state.log();

        env.controller().restart();
        app.sync();

        app.awaitApplied(first);
        assertNoDiff(app);
        assertThat(requests.writes()).containsExactlyInAnyOrder("deployments/web", "statefulsets/db");

        state.awaitRevision(app.deploy(step(name, 2)));

        assertThat(state.touchedSince(before))
                .contains(StateFolder.path("desired", web), StateFolder.path("desired", db))
                .allMatch(path -> path.matches("sync.yaml|README.md|desired/.*|status/.*"));
        state.assertOnlyDeploys();
        assertThat(List.of(web.uid(), db.uid())).isEqualTo(uids);
        assertThat(List.of(web.at(".metadata.generation"), db.at(".metadata.generation")))
                .containsOnly("1");

        ObjectHistory history = web.watch();
        app.kubectl("set", "resources", "deployment", "web", "--limits=cpu=2");
        state.awaitCommit("revert");
        app.barrier();

        assertThat(history.values(CPU_LIMIT)).containsExactly("1", "2", "1");
        assertThat(state.log()).extracting(Commit::cause).containsOnlyOnce("revert");
    }

    @SoloStory
    @LongRun
    void aClusterScopedObjectHasNoNamespaceWhateverGitSays(App app, Environment env) {
        String name = "cluster-scoped-with-namespace";
        Resource role = app.object(CLUSTER_ROLE, "scope-reader");
        Resource region = app.object(Kind.clusterWide("scope.example.test/v1", "Region"), "north");
        StateFolder state = app.state();
        state.awaitRevision(app.deploy(step(name, 1)));
        List<String> uids = List.of(role.uid(), region.uid());

        env.controller().restart();
        app.deploy(step(name, 2));
        assertNoDiff(app);
        app.barrier();

        assertThat(List.of(role.uid(), region.uid())).isEqualTo(uids);
        assertThat(app.object(NAMESPACE, "stray").exists()).isFalse();
        state.assertOnlyDeploys();
        assertThat(state.files("live/")).contains(StateFolder.path("live", role), StateFolder.path("live", region));
        assertThat(state.log().stream().flatMap(commit -> commit.files().entrySet().stream()))
                .filteredOn(file -> file.getKey().matches(".*/(scope-reader|north).yaml"))
                .allMatch(file -> file.getKey().matches("(desired|live|status)/_cluster/.*"))
                .noneMatch(file -> file.getValue().equals("D"));
    }

    @Story
    void listItemsMayShareAName(App app) {
        String name = "duplicate-env-and-ports";
        String container = ".spec.template.spec.containers[name=\"app\"]";
        Resource dns = app.deployment("dns");
        app.deploy(step(name, 1));

        app.deploy(step(name, 2));
        assertThat(yaml(dns.at(container + ".ports")).findValuesAsString("name"))
                .containsExactly("dns-tcp", "dns-udp");
        assertThat(yaml(app.service("dns").at(".spec.ports")).findValuesAsString("name"))
                .containsExactly("dns-tcp", "dns-udp");

        app.deploy(step(name, 3));
        assertThat(yaml(dns.at(container + ".env"))).isEqualTo(yaml("[{name: LOG_LEVEL, value: debug}]"));
        assertThat(app.status().notices())
                .anySatisfy(notice -> assertThat(notice).contains("dns", "LOG_LEVEL"));
        assertNoDiff(app);
        app.barrier();
        app.state().assertOnlyDeploys();

        RequestLog requests = app.recordRequests();
        app.attempt(step(name, 4))
                .assertFalse("Applied", "ApplyFailed")
                .contains("Deployment", "dns")
                .containsPattern("\\bapp\\b")
                .containsPattern("\\b53\\b");
        assertThat(requests.all()).noneMatch(request -> request.isWrite() && request.code() < 300);
    }

    @Story
    @LongRun
    void aDefaultedRollingUpdateCanBeSwitchedOffAndOn(App app) {
        String name = "strategy-to-recreate";
        Resource web = app.deployment("web");
        Resource store = app.object(STATEFUL_SET, "store");
        ObjectHistory gitSync = app.gitSync().watch();
        app.deploy(step(name, 1));
        List<String> uids = List.of(web.uid(), store.uid());

        app.deploy(step(name, 2));
        assertThat(yaml(web.at(".spec.strategy"))).isEqualTo(yaml("type: Recreate"));
        assertThat(yaml(store.at(".spec.updateStrategy"))).isEqualTo(yaml("type: OnDelete"));
        assertThat(web.at(IMAGE)).isEqualTo("shop:2");

        app.deploy(step(name, 1));
        assertThat(web.at(".spec.strategy.type")).isEqualTo("RollingUpdate");
        assertThat(store.at(".spec.updateStrategy.type")).isEqualTo("RollingUpdate");
        assertThat(List.of(web.uid(), store.uid())).isEqualTo(uids);
        assertThat(gitSync.values(APPLIED_REASON)).doesNotContain("ApplyFailed");
    }

    private static void assertNoDiff(App app) {
        Command.Result diff = app.roundtrip("diff");
        assertThat(diff.exit()).as("roundtrip diff: %s", diff).isZero();
    }
}

package dev.roundtrip.e2e.stories.statebranch;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.service;
import static dev.roundtrip.e2e.harness.fixtures.Kind.ROLE;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.process.Command;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The shape of the state branch, and when it is written. */
class StateBranchIT {
    private static final String NAMES = "state-branch-file-names";

    @Story
    void itIsAnOrphanBranchWhoseLiveFilesAreManifests(App app, Environment env) {
        String revision = app.deploy(deployment("web", "shop:1", 2), service("gateway"));
        Resource gateway = app.service("gateway");
        app.state().await("live", gateway, ".spec.clusterIP", gateway.at(".spec.clusterIP"));
        app.deployment("web").await(".metadata.annotations[\"deployment.kubernetes.io/revision\"]", 1);
        app.barrier();

        Command git = app.repo().bare();
        assertThat(git.attempt("merge-base", revision, "state").exit())
                .as("a common ancestor")
                .isEqualTo(1);
        assertThat(at(yaml(git.run("show", "state:.roundtrip.yaml")), ".format"))
                .isEqualTo("1");
        JsonNode live = app.state().read("live", app.deployment("web"));
        assertThat(live.propertyNames()).containsExactlyInAnyOrder("apiVersion", "kind", "metadata", "spec");
        assertThat(live.path("spec")).isEqualTo(app.deployment("web").get().path("spec"));
        assertThat(live.path("metadata").toString())
                .doesNotContain("managedFields", "resourceVersion", "uid", "generation", "creationTimestamp")
                .doesNotContain("roundtrip.dev/sync", "deployment.kubernetes.io/revision");
        app.state().assertOnlyDeploys();

        Path clone = env.folder();
        app.repo().cloneTo("state", clone);
        app.kubectl(
                "apply",
                "--dry-run=server",
                "-R",
                "-f",
                clone.resolve(app.state().folder() + "/live").toString());
    }

    @Story
    @LongRun
    void itIsNotMadeWhenSwitchedOff(App app, Environment env) {
        app.configure("{source: {path: quiet}, state: {enabled: false}}");
        App recorded = env.sibling(app).configure("source: {path: recorded}");
        app.deploy(
                configMap("quiet", "1").under("quiet"),
                configMap("recorded", "1").under("recorded"));

        recorded.sync();
        recorded.barrier();

        assertThat(app.state().log()).isEmpty();
    }

    @Story
    void anyObjectNameGivesAPortableFileName(App app, Environment env) {
        StateFolder state = app.state();
        app.deploy(step(NAMES, 1));
        eventually(() -> assertThat(state.files("live/")).hasSize(16));

        app.repo().cloneTo("state", env.folder());
        Map<String, String> names = state.files("live/").stream()
                .collect(Collectors.toMap(path -> at(state.read(path), ".metadata.name"), path -> path));
        assertThat(names)
                .containsOnlyKeys(Stream.of(
                                app.names(ROLE), List.of("nul", "settings", "a".repeat(252) + 1, "a".repeat(252) + 2))
                        .flatMap(List::stream)
                        .toList());
        assertThat(names.get("app-reader")).isEqualTo(StateFolder.path("live", app.object(ROLE, "app-reader")));
        assertPortable(state.files(""));

        app.deploy(step(NAMES, 2));

        names.keySet().removeAll(Set.of("reader", "app_reader"));
        eventually(() -> assertThat(state.files("live/")).containsExactlyInAnyOrderElementsOf(names.values()));
        assertThat(state.files("desired/"))
                .map(path -> path.replaceFirst("desired/", "live/"))
                .containsExactlyInAnyOrderElementsOf(names.values());
    }

    private static void assertPortable(List<String> paths) {
        assertThat(paths)
                .map(path -> Normalizer.normalize(path, Normalizer.Form.NFD).toLowerCase(Locale.ROOT))
                .doesNotHaveDuplicates();
        assertThat(paths.stream().flatMap(path -> Stream.of(path.split("/")))).allSatisfy(part -> {
            assertThat(part.getBytes(StandardCharsets.UTF_8).length).isLessThanOrEqualTo(255);
            assertThat(part)
                    .doesNotContainPattern("[<>:\"\\\\|?*]|[. ]$")
                    .isNotEqualToIgnoringCase(".git")
                    .doesNotMatch("(?i)(aux|con|nul|prn|com\\d|lpt\\d)(\\..*)?");
        });
    }
}

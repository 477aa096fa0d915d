package dev.roundtrip.e2e.stories.render;

import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import java.util.List;
import java.util.stream.Stream;

/** Plain YAML and JSON. A commit that does not render changes nothing. */
class PlainFilesIT {
    private static final String SHAPES = "yaml-file-shapes";

    @Story
    void filesComeInEveryShapeThatKubectlReads(App app) {
        List<String> expected = Stream.concat(
                        Stream.of("bom", "short"),
                        Stream.of("crlf", "doc", "json", "list", "typed", "utf16")
                                .flatMap(name -> Stream.of(name + "-a", name + "-b")))
                .toList();
        String first = app.deploy(step(SHAPES, 1));

        assertThat(deployed(app)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(app.configMap("crlf-a").at(".data.text")).isEqualTo("one\ntwo\n");
        assertThat(app.configMap("doc-a").at(".data.text")).isEqualTo("above\n---\nbelow\n");
        assertThat(app.status().notices().toString())
                .contains("values.yaml", "patch.json")
                .doesNotContain(".hidden", "old.yaml.bak");

        RequestLog requests = app.recordRequests();
        Status status = app.attempt(step(SHAPES, 2));

        status.assertFalse("Applied", "RenderFailed").contains("bom.yaml");
        assertThat(status.appliedRevision()).isEqualTo(first);
        assertThat(requests.writes()).isEmpty();
        assertThat(deployed(app)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Story
    void brokenYamlNamesItsFileAndLineAndLeavesTheAppGuarded(App app) {
        String good = app.deploy(configMap("settings", "1"), configMap("legacy", "1"));
        RequestLog requests = app.recordRequests();

        Status status = app.attempt(configMap("settings", "2"), without("legacy.yaml"), file("jobs/broken.yaml", """
                apiVersion: v1
                kind: ConfigMap
                metadata:
                  name: broken
                data:
                  mode: live
                  colour: blue: green
                """));

        status.assertFalse("Applied", "RenderFailed").containsPattern("jobs/broken\\.yaml\\D*7\\b");
        status.assertFalse("Ready", "RenderFailed");
        assertThat(status.appliedRevision()).isEqualTo(good);
        assertThat(requests.writes()).isEmpty();

        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        app.configMap("settings").await(".data.release", "1");

        app.deploy(without("jobs"));
        assertThat(app.configMap("settings").at(".data.release")).isEqualTo("2");
        app.configMap("legacy").awaitGone();
    }

    @Story
    @LongRun
    void anObjectDeclaredTwiceInDifferentWaysFailsTheCommit(App app) {
        Status status = app.attempt(
                configMap("settings", "1").under("a"),
                configMap("settings", "2").under("b"));

        status.assertFalse("Applied", "RenderFailed").contains("settings");
        assertThat(deployed(app)).isEmpty();
    }

    private static List<String> deployed(App app) {
        return app.names(CONFIG_MAP).stream()
                .filter(name -> !name.equals("kube-root-ca.crt"))
                .toList();
    }
}

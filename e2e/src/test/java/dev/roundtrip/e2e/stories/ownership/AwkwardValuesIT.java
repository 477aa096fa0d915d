package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.controlplane.Api;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.AwkwardText;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Whatever a value or a key holds, and however many there are, a change to it is undone, kept or reclaimed. */
@LongRun
class AwkwardValuesIT {
    private static final String TEXT = String.join(" ", AwkwardText.TEXTS.subList(0, AwkwardText.TEXTS.size() - 1));

    @Story
    void anyValueOfABuiltInKindIsUndoneOrKeptAndReclaimed(App app, Environment env) {
        Resource settings = app.configMap("settings");
        Resource web = app.deployment("web");
        String variables = ".spec.template.spec.containers[name=\"app\"].env";
        app.deploy(
                configMap("settings", "1"),
                deployment("web", "shop:1", 1).with(variables, List.of(Map.of("name", "URL", "value", "a&b"))));

        for (String value : List.of(TEXT, "&".repeat(600_000))) {
            patch(env, settings, "kubectl-edit", ".data.release", Json.string(value));
            settings.await(".data.release", "1");
        }
        // The name is also a key in managedFields, which is tested whole when it is rewritten.
        patch(
                env,
                web,
                "kubectl-edit",
                ".spec.template.spec.containers",
                Values.yaml("[{name: app, image: 'shop:1', env: [{name: '<A&B>', value: x}]}]"));
        web.await(variables, "[{\"name\":\"URL\",\"value\":\"a&b\"}]");

        patch(env, settings, "tuner", ".data.release", Json.string(TEXT + AwkwardText.TEXTS.getLast()));
        patch(
                env,
                settings,
                "tuner",
                ".data.words",
                Json.string("many words ".repeat(50_000).strip()));
        eventually(() -> assertThat(app.status().keptFields()).isEqualTo(2));
        app.state().await("live", settings, ".data.release", TEXT + AwkwardText.TEXTS.getLast());
        assertThat(app.roundtrip("reclaim").exit()).isZero();
        settings.await(".data.release", "1");

        app.barrier();
        assertThat(app.gitSync().at(".status").length()).isLessThan(5000);
        assertThat(app.events()).allMatch(event -> event.length() < 1100);
        assertThat(app.state().log()).allMatch(commit -> commit.subject().length() < 300);
    }

    @Story
    void anyKeyNumberOrListOfACustomResourceIsUndone(App app, Environment env) {
        Kind kind = Kind.namespaced(env.uniqueName() + ".example.test/v1", "Thing");
        Resource thing = app.object(kind, "it");
        ObjectNode spec = (ObjectNode) Json.parse("{\"value\": 1.0, \"list\": [1e3], \"many\": {\"one\": 1}}");
        spec.put(TEXT, TEXT).putArray("named").addObject().put("name", TEXT).put("weight", 1);
        app.deploy(
                crd(kind),
                file(
                        "it.yaml",
                        Api.asYaml(object(kind, "it", "{}").with(".spec", spec).json())));
        String declared = thing.at(".spec");

        ObjectNode many = Json.object();
        IntStream.range(0, 5100).forEach(n -> many.put("key-" + n, n));
        ObjectNode edit = (ObjectNode) Json.parse("""
                {"value": 1e-7, "list": [0.5, 1e21, 1.5e300, 12345678901234567890123, 9007199254740993, {"a<": "b>"}]}""");
        edit.put(TEXT, "<" + TEXT)
                .putArray("named")
                .addObject()
                .put("name", TEXT)
                .put("weight", 2.5);
        List<JsonNode> edits = List.of(
                edit,
                Json.parse("{\"list\": [null, 1]}"),
                // Jackson and Go disagree on the digits of this one, so no test of it can pass.
                Json.parse("{\"value\": 5e-324}"),
                Json.object().set("many", many),
                Json.parse("{\"value\": %s}".formatted("[{\"a\":".repeat(1000) + "1" + "}]".repeat(1000))));
        for (JsonNode each : edits) {
            patch(env, thing, "kubectl-edit", ".spec", each);
            thing.await(".spec", declared);
        }
        patch(env, thing, "tuner", ".spec.deep", Json.parse("{\"a\":".repeat(600) + "1" + "}".repeat(600)));
        app.barrier();
        app.awaitTrue("Applied");
        assertThat(app.status().keptFields()).isEqualTo(1);
        assertThat(app.state().read("live", thing).path("spec").path(TEXT)).isEqualTo(Json.string(TEXT));
    }

    private static void patch(Environment env, Resource object, String manager, String path, JsonNode value) {
        ObjectNode patch = Json.object();
        FieldPath.parse(path).set(patch, value);
        env.api().patch(object.kind().collection(object.namespace()) + "/" + object.name(), manager, patch);
    }
}

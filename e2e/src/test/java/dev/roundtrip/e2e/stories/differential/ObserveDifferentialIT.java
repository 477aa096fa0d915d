package dev.roundtrip.e2e.stories.differential;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * Other deployers apply random manifests. What Observe mode and {@code diff} predict is compared with what Apply mode
 * then does.
 */
@LongRun
class ObserveDifferentialIT {

    private static final String SEEDS = System.getProperty("roundtrip.seeds", "1,2,3");
    private static final int OF_EACH_KIND = Integer.getInteger("roundtrip.objects", 9);
    private static final List<List<String>> DEPLOYERS = List.of(
            List.of("create", "--field-manager=helm"),
            List.of("apply", "--field-manager=argocd-controller"),
            List.of("apply", "--server-side", "--field-manager=kustomize-controller"));

    @Story
    void observeModeAndDiffNameTheObjectsThatApplyThenChanges(Environment env) {
        List<String> faults = new ArrayList<>();
        for (String seed : SEEDS.split(",", -1)) {
            App app = env.app().configure("mode: Observe");
            Random random = new Random(Long.parseLong(seed));
            List<GeneratedObject> objects = deployedByOthers(env, app, random);
            objects.stream().filter(_ -> random.nextBoolean()).forEach(object -> object.vary(random));
            objects.forEach(GeneratedObject::aboutToDeploy);
            app.attempt(Edit.all(objects.stream()
                    .map(object -> Edit.file(object.name + ".json", Json.print(object.manifest())))
                    .toList()));
            eventually(() -> assertThat(app.state().files("live/")).hasSameSizeAs(objects));
            Map<String, List<JsonNode>> drift = driftIn(app);
            String diff = app.roundtrip("diff").out();

            app.configure("mode: Apply").sync().assertTrue("Applied");

            for (GeneratedObject object : objects) {
                List<String> changes = object.changes();
                List<JsonNode> counted = drift.getOrDefault(object.name, List.of());
                boolean shown = diff.lines().anyMatch(line -> line.matches("\\+\\+\\+ .*/" + object.name + "\\b.*"));
                // Only a dry run can tell whether the server stores an empty block, which means nothing either way.
                boolean idle = !changes.isEmpty()
                        && changes.stream().allMatch(change -> change.matches(".* is <(\\{})?>, not <(\\{})?>"));
                if ((changes.isEmpty() != counted.isEmpty() && !idle) || changes.isEmpty() == shown) {
                    faults.add("seed %s, %s: Apply changed %s, the status counted %s, and diff %s it%s"
                            .formatted(
                                    seed,
                                    object.name,
                                    changes,
                                    counted,
                                    shown ? "showed" : "left out",
                                    object.history()));
                }
            }
        }
        assertThat(faults).withFailMessage(() -> String.join("\n", faults)).isEmpty();
    }

    /** Returns the objects that exist afterwards. Some deployers cannot create some of the manifests. */
    private static List<GeneratedObject> deployedByOthers(Environment env, App app, Random random) {
        List<GeneratedObject> all = new ArrayList<>();
        for (int way = 0; way < DEPLOYERS.size(); way++) {
            List<String> command = DEPLOYERS.get(way);
            int first = way;
            List<GeneratedObject> objects = ManifestGenerator.all("none").stream()
                    .filter(shape -> !shape.name().equals("Cache"))
                    .flatMap(shape -> IntStream.iterate(
                                    first, number -> number < OF_EACH_KIND, number -> number + DEPLOYERS.size())
                            .mapToObj(number -> new GeneratedObject(shape, number, env.api(), app.namespace())))
                    .toList();
            var list = Json.object().put("apiVersion", "v1").put("kind", "List");
            for (GeneratedObject object : objects) {
                object.vary(random);
                object.note(String.join(" ", command));
                list.withArrayProperty("items").add(object.manifest());
            }
            env.kubectl()
                    .with(command.toArray(String[]::new))
                    .reading(Json.print(list))
                    .attempt("--validate=false", "-n", app.namespace(), "-f-");
            objects.stream().filter(GeneratedObject::exists).forEach(all::add);
        }
        assertThat(all).hasSizeGreaterThan(10 * OF_EACH_KIND);
        return all;
    }

    private static Map<String, List<JsonNode>> driftIn(App app) {
        Map<String, List<JsonNode>> drift = new HashMap<>();
        for (String file : app.state().files("changes/")) {
            drift.put(
                    file.substring(file.lastIndexOf('/') + 1, file.indexOf('.', file.lastIndexOf('/'))),
                    app.state()
                            .read(file)
                            .valueStream()
                            .filter(field -> Json.text(field, "outcome").equals("drift"))
                            .toList());
        }
        return drift;
    }
}

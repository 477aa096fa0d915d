package dev.roundtrip.e2e.stories.differential;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.RunMode;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ArrayNode;

/**
 * Deploys random series of manifests, and compares each result with a first deploy of the same manifest. Other tools
 * create some of the objects, and apply Git's manifests to others in between.
 */
class DifferentialIT {
    private static final String SEEDS = System.getProperty("roundtrip.seeds", RunMode.SOAK ? "1,2,3,4,5" : "1");
    private static final int COMMITS = Integer.getInteger("roundtrip.steps", RunMode.SOAK ? 25 : 3);
    private static final int OF_EACH_KIND = Integer.getInteger("roundtrip.objects", RunMode.SOAK ? 5 : 2);

    @Story
    @LongRun
    void everyDeployEndsWhereAFirstDeployWould(Environment env) {
        Kind cache = Kind.namespaced(env.uniqueName() + ".example.test/v1", "Cache");
        Fixture crd =
                Fixture.crd(cache).with(".spec.versions[0].schema.openAPIV3Schema", ManifestGenerator.read("crd.yaml"));
        env.api().create(Kind.CRD.collection(""), crd.json());
        eventually(() -> assertThat(env.api().get(cache.collection("default")).isMissingNode())
                .isFalse());

        Map<String, String> faults = new TreeMap<>();
        for (String seed : SEEDS.split(",", -1)) {
            App app = env.app().configure("state: {enabled: false}");
            List<GeneratedObject> objects = ManifestGenerator.all(cache.apiVersion()).stream()
                    .flatMap(shape -> IntStream.range(0, OF_EACH_KIND)
                            .mapToObj(number -> new GeneratedObject(shape, number, env.api(), app.namespace())))
                    .toList();
            Random random = new Random(Long.parseLong(seed));
            createSome(objects, random, env, app);
            for (int commit = 1; commit <= COMMITS; commit++) {
                String when = "seed " + seed + ", commit " + commit + ": ";
                deploy(objects, app, () -> String.join("\n", faults.values()) + "\n" + when);
                for (GeneratedObject object : objects) {
                    object.fault().ifPresent(fault -> faults.putIfAbsent(seed + object.name, when + fault));
                    if (random.nextInt(4) == 0) {
                        object.share(random.nextBoolean() ? "kubectl" : "helm");
                    }
                    object.vary(random);
                }
            }
        }
        assertThat(faults)
                .withFailMessage(() -> String.join("\n", faults.values()))
                .isEmpty();
    }

    /**
     * If another tool applied the object, Git takes over its fields, so Git's first manifest may differ. If the tool
     * only created it, its fields would be kept, so the manifest stays the same.
     */
    private static void createSome(List<GeneratedObject> objects, Random random, Environment env, App app) {
        Map<String, ArrayNode> byVerb = new TreeMap<>();
        for (GeneratedObject object : objects) {
            object.vary(random);
            String way = List.of("roundtrip", "create", "create", "apply", "helm", "kustomize-controller")
                    .get(random.nextInt(6));
            if (way.equals("create") || way.equals("apply")) {
                byVerb.computeIfAbsent(way, _ -> Json.array()).add(object.manifest());
                object.note("kubectl " + way);
            } else if (!way.equals("roundtrip")) {
                object.share(way);
            }
            if (!way.equals("create") && !object.shape.name().equals("Secret") && random.nextBoolean()) {
                object.vary(random);
            }
        }
        byVerb.forEach((verb, items) -> env.kubectl()
                .reading(Json.print(Json.object()
                        .put("apiVersion", "v1")
                        .put("kind", "List")
                        .set("items", items)))
                .run(verb, "--validate=false", "-n", app.namespace(), "-f", "-"));
    }

    private static void deploy(List<GeneratedObject> objects, App app, Supplier<String> soFar) {
        objects.forEach(GeneratedObject::aboutToDeploy);
        Status status = app.attempt(Edit.all(objects.stream()
                .map(object -> Edit.file(object.name + ".json", Json.print(object.manifest())))
                .toList()));

        Status.Condition applied = status.condition("Applied");
        assertThat(applied.isTrue())
                .withFailMessage(() -> soFar.get()
                        + applied
                        + objects.stream()
                                .filter(object -> applied.message().contains("/" + object.name))
                                .map(GeneratedObject::history)
                                .collect(Collectors.joining("\n")))
                .isTrue();
    }
}

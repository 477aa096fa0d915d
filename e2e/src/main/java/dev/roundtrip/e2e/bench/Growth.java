package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.process.Poll;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.node.ObjectNode;

/** The controller's processor time for one object, and for one with ten times the list items, map keys or kept fields. */
final class Growth {
    private static final int RUNS = 3;
    private static final int MOST_TIMES = 15;
    private static final String GROUP = "bench.example.test";

    private enum Shape {
        /** An operator adds an id to each item, and every change is to all items. */
        LIST("list items, each with a kept id", 100),
        /** Every change is to all keys. */
        MAP("map keys", 300),
        /** An operator adds the keys, and every change is to one key beside them. */
        KEPT("kept fields", 300);

        final String counts;
        final int few;

        Shape(String counts, int few) {
            this.counts = counts;
            this.few = few;
        }
    }

    private final BenchSandbox bench;
    private final DeployedWorkload target;
    private final Shape shape;
    private final int size;
    private final Map<String, Samples> cpu = new LinkedHashMap<>();
    private final Samples deploys = new Samples();

    private Growth(BenchSandbox bench, Shape shape, int size) {
        this.bench = bench;
        this.target = new DeployedWorkload(bench, Workload.OBJECTS_IN_APP, ".");
        this.shape = shape;
        this.size = size;
    }

    static void measure(BenchSandbox bench, Table table) {
        bench.api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", Json.parse("""
                {"metadata": {"name": "routers.%1$s"}, "spec": {
                  "group": "%1$s", "scope": "Namespaced", "names": {"kind": "Router", "plural": "routers"},
                  "versions": [{"name": "v1", "served": true, "storage": true,
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}
                """.formatted(GROUP)));
        for (Shape shape : Shape.values()) {
            // The larger size runs first, so that JVM warm-up cannot make the ratio look better.
            Growth many = new Growth(bench, shape, 10 * shape.few).run();
            Growth few = new Growth(bench, shape, shape.few).run();
            many.cpu.forEach((work, time) -> {
                Samples less = Objects.requireNonNull(few.cpu.get(work));
                table.note("**%s: processor time for %d %s**".formatted(work, many.size, shape.counts), time);
                table.atMost("against %d, which take %s".formatted(few.size, less), time.over(less), MOST_TIMES);
            });
            if (shape == Shape.LIST) {
                table.check(
                        "**A change to those %d items, webhook to applied**".formatted(many.size),
                        many.deploys,
                        "under 2 s",
                        many.deploys.seconds() < 2);
            }
        }
    }

    private Growth run() {
        commit("git-0");
        target.deploy();
        write("an-operator", "git-0");
        target.awaitFirstPush();
        for (int run = 1; run <= RUNS; run++) {
            String declared = "git-" + run;
            commit(declared);
            target.push();
            spend("Deploy", declared, () -> deploys.add(target.announce()));
            spend("Undo", declared, () -> write("kubectl-edit", "by-hand"));
            write("an-operator", "tuned");
            bench.settle();
            spend("Reclaim", declared, () -> target.reclaim(declared));
        }
        return this;
    }

    /**
     * Measures until the object is correct and the controller is idle, so writing the checkpoint and the state branch
     * is included.
     */
    private void spend(String work, String declared, Runnable cause) {
        Duration before = bench.cpu();
        cause.run();
        ObjectNode right = content(declared, true);
        if (!Poll.until(() -> right.path(part()).equals(bench.api.get(path()).path(part())))) {
            throw new IllegalStateException(work + " did not bring Git's values beside the operator's to " + path());
        }
        bench.settle();
        cpu.computeIfAbsent(work, _ -> new Samples()).add(bench.cpu().minus(before));
    }

    private void commit(String value) {
        Folders.write(
                target.clone.resolve("it.yaml"),
                new String(YamlWriter.write(content(value, false)), StandardCharsets.UTF_8));
    }

    private void write(String manager, String value) {
        bench.api.patch(path(), manager, content(value, true));
    }

    private ObjectNode content(String value, boolean withOperators) {
        ObjectNode object = Json.object()
                .put("apiVersion", shape == Shape.LIST ? GROUP + "/v1" : "v1")
                .put("kind", shape == Shape.LIST ? "Router" : "ConfigMap");
        object.putObject("metadata").put("name", "it");
        ObjectNode part = object.putObject(part()).put("release", value);
        for (int i = 0; i < size; i++) {
            if (shape == Shape.LIST) {
                ObjectNode item = part.withArrayProperty("routes")
                        .addObject()
                        .put("name", "route-" + i)
                        .put("weight", value);
                if (withOperators) {
                    item.put("id", "cloud-" + i);
                }
            } else if (shape == Shape.MAP || withOperators) {
                part.put("entry-" + i, shape == Shape.MAP ? value : "cloud-" + i);
            }
        }
        return object;
    }

    private String part() {
        return shape == Shape.LIST ? "spec" : "data";
    }

    private String path() {
        return shape == Shape.LIST
                ? "/apis/%s/v1/namespaces/%s/routers/it".formatted(GROUP, target.workload.namespace())
                : target.workload.configMaps() + "/it";
    }
}

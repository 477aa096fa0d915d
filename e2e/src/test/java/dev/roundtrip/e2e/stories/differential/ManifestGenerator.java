package dev.roundtrip.e2e.stories.differential;

import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The manifests that an object of one kind may have, from {@code differential/kinds.yaml}. */
record ManifestGenerator(String name, String plural, ObjectNode smallest, List<Choice> choices) {
    /** @param adds whether a value's members are added to the map at {@code path} */
    record Choice(FieldPath path, boolean adds, JsonNode values) {}

    /** @param customVersion the API version of the kind that has none in the file */
    static List<ManifestGenerator> all(String customVersion) {
        List<ManifestGenerator> shapes = new ArrayList<>();
        read("kinds.yaml").forEachEntry((name, kind) -> {
            ObjectNode smallest = Json.object().put("apiVersion", customVersion).put("kind", name);
            smallest.setAll((ObjectNode) kind.path("manifest"));
            List<Choice> choices = new ArrayList<>(choices("", kind.path("choices")));
            choices.addAll(
                    choices(
                            ".metadata",
                            Values.yaml(
                                    "{.labels: [{a: b}, {a: c, app: web}, {a: null}, {}], .annotations: [{a: b}, {c: d}, null]}")));
            String pod = Json.text(kind, "pod");
            if (!pod.isEmpty()) {
                FieldPath.parse(pod + ".metadata").set(smallest, Values.yaml("labels: {app: web}"));
                FieldPath.parse(pod + ".spec.containers").set(smallest, Values.yaml("[{name: app, image: 'shop:1'}]"));
                choices.addAll(choices(pod, read("pod.yaml")));
            }
            shapes.add(new ManifestGenerator(name, Json.text(kind, "plural"), smallest, choices));
        });
        return shapes;
    }

    static JsonNode read(String file) {
        try {
            return Values.yaml(Files.readString(Path.of("src/test/resources/differential", file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Choice> choices(String prefix, JsonNode table) {
        return table.propertyStream()
                .map(row -> new Choice(
                        FieldPath.parse(prefix + row.getKey().replace(" +", "")),
                        row.getKey().endsWith(" +"),
                        row.getValue()))
                .toList();
    }

    /** Draws some of the choices again. Each is a position in the choice's values, or -1 for none of them. */
    int[] vary(int[] picks, Random random) {
        int[] next = picks.length == 0 ? new int[choices.size()] : picks.clone();
        for (int i = 0; i < next.length; i++) {
            if (picks.length == 0 || random.nextInt(choices.size() > 10 ? 5 : 2) == 0) {
                next[i] = random.nextInt(3) == 0
                        ? -1
                        : random.nextInt(choices.get(i).values().size());
            }
        }
        return next;
    }

    ObjectNode manifest(String objectName, int[] picks) {
        ObjectNode manifest = smallest.deepCopy();
        manifest.withObjectProperty("metadata").put("name", objectName);
        for (int i = 0; i < picks.length; i++) {
            Choice choice = choices.get(i);
            JsonNode value = choice.values().path(picks[i]);
            if (choice.adds()) {
                value.forEachEntry((field, member) -> choice.path().field(field).set(manifest, member));
            } else if (!value.isMissingNode()) {
                choice.path().set(manifest, value);
            }
        }
        return manifest;
    }
}

package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.ChartOutput;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.GeneratedValues;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON of what a {@link ChartRelease} rendered and generated. */
final class ChartCodec {
    private ChartCodec() {}

    static void write(ObjectNode out, ChartOutput output, GeneratedSecrets generated) {
        RenderResult rendering = output.rendering();
        out.put("chart", output.name()).put("version", output.version());
        if (!output.replacedFor().isEmpty()) {
            out.put("replacedFor", output.replacedFor());
        }
        rendering.notices().forEach(out.putArray("notices")::add);
        ArrayNode objects = out.putArray("objects");
        rendering
                .objects()
                .forEach(object -> objects.addObject()
                        .put("origin", object.origin())
                        .put("crd", object.chartCrd())
                        .set("manifest", object.manifest().tree()));
        writeTexts(out, "secrets", rendering.secrets());
        for (DerivedValue place : rendering.derived()) {
            ObjectNode entry =
                    CheckpointCodec.writeKey(out.withArrayProperty("derived").addObject(), place.object());
            entry.put("path", place.path().toString()).put("text", place.text());
            place.parts().forEach(entry.putArray("parts")::add);
        }
        if (generated.basis() != GeneratedSecrets.Basis.NONE) {
            ObjectNode seeds = out.putObject("seeds")
                    .put("basis", generated.basis().name())
                    .put("reclaim", generated.reclaim());
            writeKeys(seeds.putArray("rendered"), output.seeds().keys());
            writeKeys(seeds.putArray("deployed"), generated.secrets());
            writeTexts(seeds, "values", output.seeds().values());
            writeTexts(seeds, "expected", generated.expected());
            output.seeds().checksums().forEach(seeds.putObject("checksums")::put);
        }
    }

    static ChartOutput readOutput(JsonNode in) {
        RenderResult rendering = new RenderResult(
                in.required("objects")
                        .valueStream()
                        .map(object -> new RenderedObject(
                                Manifest.of((ObjectNode) object.required("manifest")),
                                Json.text(object, "origin"),
                                object.required("crd").booleanValue()))
                        .toList(),
                in.path("notices").valueStream().map(JsonNode::asString).toList(),
                readTexts(in.path("secrets")),
                in.path("derived")
                        .valueStream()
                        .map(place -> new DerivedValue(
                                CheckpointCodec.readKey(place),
                                FieldPath.parse(Json.text(place, "path")),
                                Json.text(place, "text"),
                                place.path("parts")
                                        .valueStream()
                                        .map(JsonNode::asString)
                                        .toList()))
                        .collect(Collectors.toSet()));
        JsonNode seeds = in.path("seeds");
        return new ChartOutput(
                Json.text(in, "chart"),
                Json.text(in, "version"),
                rendering,
                new GeneratedValues(
                        readKeys(seeds.path("rendered")),
                        readTexts(seeds.path("values")),
                        Json.strings(seeds.path("checksums"))),
                Json.text(in, "replacedFor"));
    }

    static GeneratedSecrets readGenerated(JsonNode in) {
        return in.optional("seeds")
                .map(seeds -> new GeneratedSecrets(
                        GeneratedSecrets.Basis.valueOf(Json.text(seeds, "basis")),
                        readKeys(seeds.path("deployed")),
                        readTexts(seeds.path("expected")),
                        Json.text(seeds, "reclaim")))
                .orElse(GeneratedSecrets.UNKNOWN);
    }

    private static void writeKeys(ArrayNode out, Map<ObjectKey, Set<String>> keys) {
        new TreeMap<>(keys)
                .forEach((secret, names) ->
                        writeTexts(CheckpointCodec.writeKey(out.addObject(), secret), "keys", names));
    }

    private static Map<ObjectKey, Set<String>> readKeys(JsonNode in) {
        return in.valueStream()
                .collect(Collectors.toMap(CheckpointCodec::readKey, secret -> readTexts(secret.path("keys"))));
    }

    private static void writeTexts(ObjectNode out, String name, Set<String> texts) {
        texts.stream().sorted().forEach(text -> out.withArrayProperty(name).add(text));
    }

    private static Set<String> readTexts(JsonNode in) {
        return in.valueStream().map(JsonNode::asString).collect(Collectors.toSet());
    }
}

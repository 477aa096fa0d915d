package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.ObjectOrigin;
import dev.roundtrip.writeback.origin.Provenance;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON of a {@link Provenance}. A checkpoint that has none reads as {@link Provenance#UNTRACED}. */
final class ProvenanceCodec {
    private ProvenanceCodec() {}

    static ObjectNode write(Provenance provenance) {
        ObjectNode out = Json.object().put("traced", provenance.traced());
        new TreeMap<>(provenance.objects())
                .forEach((key, origin) -> write(
                        CheckpointCodec.writeKey(
                                out.withArrayProperty("objects").addObject(), key),
                        origin));
        provenance
                .names()
                .forEach((name, keyed) -> out.withObjectProperty("names").put(name, keyed));
        provenance.inherited().stream()
                .sorted()
                .forEach(secret -> out.withArrayProperty("inherited").add(secret));
        return out;
    }

    static Provenance read(JsonNode in) {
        Map<ObjectKey, ObjectOrigin> objects = new HashMap<>();
        in.path("objects").forEach(object -> objects.put(CheckpointCodec.readKey(object), readOrigin(object)));
        return new Provenance(
                in.path("traced").asBoolean(false),
                objects,
                Json.strings(in.path("names")),
                texts(in.path("inherited")));
    }

    private static void write(ObjectNode out, ObjectOrigin origin) {
        ByteBuffer hashes = ByteBuffer.allocate(origin.lines().size() * Long.BYTES);
        origin.lines().stream().sorted().forEach(hashes::putLong);
        out.put(
                origin.listsSpelled() ? "spelled" : "unspelled",
                Base64.getEncoder().encodeToString(hashes.array()));
        origin.parts()
                .forEach((place, parts) -> parts.stream()
                        .sorted()
                        .forEach(out.withObjectProperty("parts").putArray(place)::add));
    }

    private static ObjectOrigin readOrigin(JsonNode in) {
        boolean listsSpelled = !in.has("unspelled");
        LongBuffer hashes = ByteBuffer.wrap(
                        Base64.getDecoder().decode(Json.text(in, listsSpelled ? "spelled" : "unspelled")))
                .asLongBuffer();
        Set<Long> lines = new HashSet<>();
        while (hashes.hasRemaining()) {
            lines.add(hashes.get());
        }
        Map<String, Set<String>> parts = new HashMap<>();
        in.path("parts").forEachEntry((place, list) -> parts.put(place, texts(list)));
        return new ObjectOrigin(listsSpelled, lines, parts);
    }

    private static Set<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).collect(Collectors.toSet());
    }
}

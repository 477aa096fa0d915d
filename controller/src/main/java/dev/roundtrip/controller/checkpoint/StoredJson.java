package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON shapes that the checkpoint's codecs share. Sets and maps are sorted, so equal values give equal bytes. */
final class StoredJson {
    private StoredJson() {}

    static ObjectNode write(ObjectKey key) {
        return Json.object()
                .put("group", key.group())
                .put("kind", key.kind())
                .put("namespace", key.namespace())
                .put("name", key.name());
    }

    static ObjectKey readKey(JsonNode in) {
        return new ObjectKey(
                Json.text(in, "group"), Json.text(in, "kind"), Json.text(in, "namespace"), Json.text(in, "name"));
    }

    static ArrayNode write(Set<String> strings) {
        return writeList(new TreeSet<>(strings), Json::string);
    }

    static Set<String> readSet(JsonNode in) {
        return Set.copyOf(readList(in, JsonNode::asString));
    }

    static <T> ArrayNode writeList(Collection<T> items, Function<T, JsonNode> writer) {
        return Json.array().addAll(items.stream().map(writer).toList());
    }

    static <T> List<T> readList(JsonNode in, Function<JsonNode, T> reader) {
        return in.valueStream().map(reader).toList();
    }

    static <T> ObjectNode writeMap(Map<String, T> map, Function<T, JsonNode> writer) {
        ObjectNode out = Json.object();
        map.forEach((name, value) -> out.set(name, writer.apply(value)));
        return out;
    }

    static <T> Map<String, T> readMap(JsonNode in, Function<JsonNode, T> reader) {
        return in.propertyStream().collect(Collectors.toMap(Map.Entry::getKey, each -> reader.apply(each.getValue())));
    }

    /** Writes a list in which each item has the fields of a key, and those that {@code writer} adds for its value. */
    static <T> ArrayNode writeByKey(Map<ObjectKey, T> map, BiFunction<ObjectNode, T, JsonNode> writer) {
        return writeList(new TreeMap<>(map).entrySet(), each -> writer.apply(write(each.getKey()), each.getValue()));
    }

    static <T> Map<ObjectKey, T> readByKey(JsonNode in, Function<JsonNode, T> reader) {
        return in.valueStream().collect(Collectors.toMap(StoredJson::readKey, reader));
    }

    static ObjectNode setUnlessEmpty(ObjectNode out, String name, JsonNode container) {
        return container.isEmpty() ? out : out.set(name, container);
    }

    static Manifest readManifest(JsonNode in) {
        return Manifest.of((ObjectNode) in);
    }
}

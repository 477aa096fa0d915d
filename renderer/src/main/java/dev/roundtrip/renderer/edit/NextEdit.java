package dev.roundtrip.renderer.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.edit.YamlNode.Entry;
import dev.roundtrip.renderer.edit.YamlNode.Form;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** Finds the first value of a document that differs from the wanted one, and makes the smallest change there. */
record NextEdit(FileText text, YamlLayout layout, Splices splices) {
    private static final String SHARED = "the value is shared through a YAML anchor";

    /** Both values are maps or both are lists, and they differ. */
    FileText within(YamlNode node, JsonNode is, JsonNode wanted) throws UneditableException {
        if (layout.isShared(node)) {
            throw new UneditableException(SHARED);
        }
        return node.isMap() ? inMap(node, is, wanted) : inList(node, is, wanted);
    }

    private FileText inMap(YamlNode map, JsonNode is, JsonNode wanted) throws UneditableException {
        List<String> names = map.entries().stream().map(this::nameOf).toList();
        // Removals come last, so that a block map is never left without entries.
        for (String name : wanted.propertyNames()) {
            int position = names.lastIndexOf(name);
            if (Json.same(is.path(name), wanted.path(name))) {
                continue;
            }
            if (position >= 0) {
                return change(map, map.entries().get(position), is.path(name), wanted.path(name));
            }
            if (is.path(name).isContainer()) {
                throw new UneditableException(SHARED);
            }
            return splices.insert(map, names.size(), name, wanted.path(name));
        }
        int position = names.lastIndexOf(is.propertyNames().stream()
                .filter(name -> !wanted.has(name))
                .findFirst()
                .orElseThrow());
        if (position < 0) {
            throw new UneditableException(SHARED);
        }
        return splices.remove(map, position);
    }

    private FileText inList(YamlNode list, JsonNode is, JsonNode wanted) throws UneditableException {
        int at = 0;
        while (Json.same(is.path(at), wanted.path(at))) {
            at++;
        }
        if (wanted.size() > is.size() && (at == is.size() || comesLater(is.path(at), wanted, at))) {
            return splices.insert(list, at, null, wanted.path(at));
        }
        if (wanted.size() < is.size() && (at == wanted.size() || comesLater(wanted.path(at), is, at))) {
            return splices.remove(list, at);
        }
        return change(list, list.entries().get(at), is.path(at), wanted.path(at));
    }

    private static boolean comesLater(JsonNode item, JsonNode list, int after) {
        return list.valueStream()
                .skip(after + 1L)
                .anyMatch(other -> Json.same(item, other)
                        || (item.has("name") && item.path("name").equals(other.path("name"))));
    }

    private FileText change(YamlNode parent, Entry entry, JsonNode is, JsonNode wanted) throws UneditableException {
        YamlNode node = entry.value();
        boolean alike = (node.isMap() && wanted.isObject()) || (node.isList() && wanted.isArray());
        if (alike && !is.isEmpty() && !wanted.isEmpty()) {
            return within(node, is, wanted);
        }
        if (layout.isShared(node) || (node.form() == Form.ALIAS && is.isContainer())) {
            throw new UneditableException(SHARED);
        }
        return splices.replace(parent, entry, wanted);
    }

    /** The key as kubectl reads it. For example, {@code on} becomes {@code true}. */
    private String nameOf(Entry entry) {
        YamlNode key = Objects.requireNonNull(entry.key());
        String written = text.chars().substring(key.start(), key.end());
        if (key.form() == Form.ALIAS || written.equals("<<") || written.contains("\n")) {
            return written;
        }
        String map = key.form() == Form.DOUBLE_QUOTED ? "{" + written + ": 0}" : written + ": 0";
        return YamlReader.read("", map.getBytes(UTF_8))
                .propertyNames()
                .iterator()
                .next();
    }
}

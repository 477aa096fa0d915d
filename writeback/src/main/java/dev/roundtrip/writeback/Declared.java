package dev.roundtrip.writeback;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Which strings Git itself spells out. They are matched by name and value, so that list items may have moved. */
@FunctionalInterface
interface Declared {
    Declared ALL = (_, _) -> true;
    Declared NONE = (_, _) -> false;

    boolean has(String name, String value);

    static Declared in(JsonNode desired) {
        Set<List<String>> strings = new HashSet<>();
        collect(Place.ROOT, desired, strings);
        return (name, value) -> strings.contains(List.of(name, value));
    }

    private static void collect(Place place, JsonNode node, Set<List<String>> strings) {
        if (node.isString()) {
            strings.add(List.of(place.name(), node.stringValue()));
        }
        node.forEachEntry((field, child) -> collect(place.field(field, node), child, strings));
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            collect(place.item(i, node), node.path(i), strings);
        }
    }
}

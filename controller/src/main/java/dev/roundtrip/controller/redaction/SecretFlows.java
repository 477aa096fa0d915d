package dev.roundtrip.controller.redaction;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.writeback.origin.Place;
import dev.roundtrip.writeback.origin.ValueLine;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Locates a render's {@link DerivedValue}s in the manifests that are applied. After rendering, an object may have been
 * given a namespace or another name, and its list items may have moved.
 */
final class SecretFlows {
    private static final Set<FieldPath> IDENTITY =
            Set.of(FieldPath.of("metadata", "name"), FieldPath.of("metadata", "namespace"));

    private SecretFlows() {}

    static Map<ObjectKey, Set<DerivedValue>> byObject(Set<DerivedValue> derived, Collection<ObjectKey> objects) {
        Map<ObjectKey, Set<DerivedValue>> found = new HashMap<>();
        if (derived.isEmpty()) {
            return found;
        }
        Map<ObjectKey, List<ObjectKey>> byName = objects.stream().collect(Collectors.groupingBy(SecretFlows::nameOf));
        Map<String, List<ObjectKey>> byKind = objects.stream().collect(Collectors.groupingBy(ObjectKey::kind));
        derived.stream().collect(Collectors.groupingBy(DerivedValue::object)).forEach((written, values) -> {
            List<ObjectKey> candidates = byName.getOrDefault(nameOf(written), List.of());
            if (candidates.contains(written)) {
                candidates = List.of(written);
            } else if (candidates.isEmpty()) {
                candidates = byKind.getOrDefault(written.kind(), List.of()).stream()
                        .filter(key -> !written.name().isEmpty() && key.name().contains(written.name()))
                        .toList();
            }
            candidates.forEach(
                    key -> found.computeIfAbsent(key, _ -> new HashSet<>()).addAll(values));
        });
        return found;
    }

    /** Returns an object's secret parts, by the name of their place. A Secret's data is masked anyway. */
    static Map<String, Set<String>> parts(
            Manifest manifest, JsonNode tree, List<ValueLine> lines, Set<DerivedValue> derived) {
        Map<String, Set<String>> parts = new HashMap<>();
        for (DerivedValue value : derived) {
            if (!isOwnData(manifest.key(), value.path())) {
                List<String> texts = new ArrayList<>();
                value.parts().forEach(part -> ValueLine.eachOf(part, texts::add));
                for (Place place : placesOf(value, tree, lines)) {
                    parts.computeIfAbsent(place.name(), _ -> new HashSet<>()).addAll(texts);
                }
            }
        }
        return parts;
    }

    /** Returns the secret parts of an object's name and namespace, by the whole name. */
    static Map<String, List<String>> names(ObjectKey key, Set<DerivedValue> derived) {
        Map<String, List<String>> names = new HashMap<>();
        for (DerivedValue value : derived) {
            if (IDENTITY.contains(value.path())) {
                String name = value.path().lastField().equals("name") ? key.name() : key.namespace();
                if (value.parts().stream().anyMatch(name::contains)) {
                    names.put(name, value.parts());
                }
            }
        }
        return names;
    }

    private static List<Place> placesOf(DerivedValue value, JsonNode tree, List<ValueLine> lines) {
        FieldPath path = value.path();
        JsonNode there = path.get(tree);
        List<Place> places = new ArrayList<>();
        if (path.lastField().equals(value.text()) && !there.isMissingNode()) {
            places.add(Place.ROOT.key());
        }
        if (there.isValueNode() && there.asString("").equals(value.text())) {
            places.add(Place.of(path, tree));
        }
        if (places.isEmpty()) {
            lines.stream()
                    .filter(line -> value.text().contains(line.text())
                            ? value.parts().stream().anyMatch(line.text()::contains)
                            : line.text().contains(value.text()))
                    .forEach(line -> places.add(line.place()));
        }
        return places;
    }

    private static boolean isOwnData(ObjectKey key, FieldPath path) {
        return key.isSecret()
                && path.length() > 0
                && Set.of("data", "stringData").contains(path.prefix(1).lastField());
    }

    private static ObjectKey nameOf(ObjectKey key) {
        return new ObjectKey(key.group(), key.kind(), "", key.name());
    }
}

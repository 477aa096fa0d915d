package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The fields of one managedFields entry, each as the chain of keys that leads to it. */
final class FieldSet {
    private final Set<List<String>> members = new LinkedHashSet<>();

    FieldSet(JsonNode fieldsV1) {
        fieldsV1.properties().forEach(member -> collect(List.of(member.getKey()), member.getValue()));
    }

    private void collect(List<String> keys, JsonNode node) {
        if (node.isEmpty() || node.has(".")) {
            members.add(keys);
        }
        for (Map.Entry<String, JsonNode> child : node.properties()) {
            if (!child.getKey().equals(".")) {
                collect(Stream.concat(keys.stream(), Stream.of(child.getKey())).toList(), child.getValue());
            }
        }
    }

    /** Moves the members that {@code which} accepts into {@code other}, and returns whether there were any. */
    boolean moveTo(FieldSet other, Predicate<FieldPath> which) {
        List<List<String>> moving =
                members.stream().filter(keys -> which.test(pathOf(keys))).toList();
        moving.forEach(members::remove);
        other.members.addAll(moving);
        return !moving.isEmpty();
    }

    /** Adds a map and all that is in it. */
    void addAll(FieldPath path, JsonNode value) {
        members.add(path.steps().stream()
                .map(step -> "f:" + ((Step.Field) step).name())
                .toList());
        value.properties().forEach(field -> addAll(path.field(field.getKey()), field.getValue()));
    }

    boolean isEmpty() {
        return members.isEmpty();
    }

    ObjectNode toJson() {
        ObjectNode root = Json.object();
        List<ObjectNode> ends = new ArrayList<>();
        for (List<String> keys : members) {
            ObjectNode node = root;
            for (String key : keys) {
                node = node.withObjectProperty(key);
            }
            ends.add(node);
        }
        ends.stream().filter(end -> !end.isEmpty()).forEach(end -> end.putObject("."));
        return root;
    }

    /** A value of a set stands for its list. */
    private static FieldPath pathOf(List<String> keys) {
        return new FieldPath(keys.stream()
                .takeWhile(key -> key.startsWith("f:") || key.startsWith("k:"))
                .<Step>map(key -> key.startsWith("f:") ? new Step.Field(key.substring(2)) : Ownership.itemNamed(key))
                .toList());
    }
}

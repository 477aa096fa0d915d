package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes JSON patches that test each value before they change it. Unlike a resource version, the tests pass while others
 * write elsewhere in the object.
 */
final class JsonPatch {
    private JsonPatch() {}

    /** A list whose items cannot be told apart is tested and replaced whole, as is managedFields. */
    static ArrayNode between(JsonNode live, JsonNode wanted) {
        ArrayNode operations = Json.array();
        add(operations, "test", "/metadata/uid", live.path("metadata").path("uid"));
        walk("", live, wanted, operations);
        return operations;
    }

    private static void walk(String pointer, JsonNode live, JsonNode wanted, ArrayNode operations) {
        if (Json.same(live, wanted)) {
            return;
        }
        if (live.isObject() && wanted.isObject()) {
            Set<String> names = new TreeSet<>(live.propertyNames());
            names.addAll(wanted.propertyNames());
            for (String name : names) {
                walk(below(pointer, name), live.path(name), wanted.path(name), operations);
            }
            return;
        }
        Optional<ListIdentity> identity =
                live.isArray() && wanted.isArray() && !live.isEmpty() && !pointer.equals("/metadata/managedFields")
                        ? ListIdentity.of(live, wanted, Json.ABSENT)
                        : Optional.empty();
        if (identity.isPresent()) {
            walkItems(pointer, identity.get().index(live), identity.get().index(wanted), operations);
            return;
        }
        // The server's test for null also passes on a field that is not there.
        add(operations, "test", pointer, live.isMissingNode() ? operations.nullNode() : live);
        add(operations, wanted.isMissingNode() ? "remove" : "add", pointer, wanted);
    }

    /** Each item's name is tested first, because a position alone could have come to mean another item. */
    private static void walkItems(
            String list, Map<Step.Item, JsonNode> live, Map<Step.Item, JsonNode> wanted, ArrayNode operations) {
        List<Step.Item> order = new ArrayList<>();
        live.forEach((name, item) -> {
            String pointer = list + "/" + order.size();
            name.fields().forEach((field, value) -> add(operations, "test", below(pointer, field), value));
            walk(pointer, item, wanted.getOrDefault(name, Json.ABSENT), operations);
            if (wanted.containsKey(name)) {
                order.add(name);
            }
        });
        List<Step.Item> goal = List.copyOf(wanted.keySet());
        for (int to = 0; to < goal.size(); to++) {
            Step.Item name = goal.get(to);
            int from = order.indexOf(name);
            if (from < 0) {
                add(operations, "add", list + "/" + to, wanted.getOrDefault(name, Json.ABSENT));
                order.add(to, name);
            } else if (from != to) {
                operations
                        .addObject()
                        .put("op", "move")
                        .put("from", list + "/" + from)
                        .put("path", list + "/" + to);
                order.add(to, order.remove(from));
            }
        }
    }

    private static String below(String pointer, String name) {
        return pointer + "/" + name.replace("~", "~0").replace("/", "~1");
    }

    private static void add(ArrayNode operations, String verb, String pointer, JsonNode value) {
        ObjectNode operation = operations.addObject().put("op", verb).put("path", pointer);
        if (!value.isMissingNode()) {
            operation.set("value", value);
        }
    }
}

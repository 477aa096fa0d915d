package dev.roundtrip.controller.plan.diff;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds JSON patches that test each value they change, so they still pass when others write different fields. */
public final class JsonPatch {
    /** The API server allows 10,000 operations, and one may be needed for the resource version. */
    private static final int MOST_OPERATIONS = 9_999;

    private JsonPatch() {}

    /** A list whose items cannot be identified is tested and replaced whole. So is managedFields. */
    public static ArrayNode between(JsonNode live, JsonNode wanted) {
        ArrayNode operations = start(live);
        walk("", live, wanted, operations);
        return operations.size() <= MOST_OPERATIONS ? operations : inLargePieces(live, wanted);
    }

    /** Tests and replaces whole parts, such as {@code spec} or the labels. */
    private static ArrayNode inLargePieces(JsonNode live, JsonNode wanted) {
        ArrayNode operations = start(live);
        for (String name : namesIn(live, wanted)) {
            JsonNode was = live.path(name);
            JsonNode is = wanted.path(name);
            if (name.equals("metadata")) {
                namesIn(was, is)
                        .forEach(part -> replace(below("/metadata", part), was.path(part), is.path(part), operations));
            } else {
                replace(below("", name), was, is, operations);
            }
        }
        return operations;
    }

    private static ArrayNode start(JsonNode live) {
        ArrayNode operations = Json.array();
        add(operations, "test", "/metadata/uid", live.path("metadata").path("uid"));
        return operations;
    }

    static Set<String> namesIn(JsonNode live, JsonNode wanted) {
        Set<String> names = new TreeSet<>(live.propertyNames());
        names.addAll(wanted.propertyNames());
        return names;
    }

    private static void walk(String pointer, JsonNode live, JsonNode wanted, ArrayNode operations) {
        if (Json.same(live, wanted)) {
            return;
        }
        if (live.isObject() && wanted.isObject()) {
            for (String name : namesIn(live, wanted)) {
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
        } else {
            replace(pointer, live, wanted, operations);
        }
    }

    private static void replace(String pointer, JsonNode live, JsonNode wanted, ArrayNode operations) {
        if (Json.same(live, wanted)) {
            return;
        }
        // On the API server, a test for null also passes if the field is missing.
        add(operations, "test", pointer, live.isMissingNode() ? operations.nullNode() : live);
        add(operations, wanted.isMissingNode() ? "remove" : "add", pointer, wanted);
    }

    /**
     * Tests an item's key before changing the item, because another item may have moved to its position. If any item is
     * added or moved, the keys of all items are tested.
     */
    private static void walkItems(
            String list, Map<Step.Item, JsonNode> live, Map<Step.Item, JsonNode> wanted, ArrayNode operations) {
        List<Step.Item> goal = List.copyOf(wanted.keySet());
        boolean placing =
                !live.keySet().stream().filter(wanted::containsKey).toList().equals(goal);
        Map<Step.Item, Integer> staying = new HashMap<>();
        live.forEach((name, item) -> {
            String pointer = list + "/" + staying.size();
            JsonNode next = wanted.getOrDefault(name, Json.ABSENT);
            if (placing || !Json.same(item, next)) {
                name.fields().forEach((field, value) -> add(operations, "test", below(pointer, field), value));
                walk(pointer, item, next, operations);
            }
            if (wanted.containsKey(name)) {
                staying.put(name, staying.size());
            }
        });
        // Items that have not been placed yet come after those that have, in their old order.
        BitSet waiting = new BitSet();
        waiting.set(0, staying.size());
        for (int to = 0; to < goal.size(); to++) {
            Integer old = staying.get(goal.get(to));
            if (old == null) {
                add(operations, "add", list + "/" + to, wanted.getOrDefault(goal.get(to), Json.ABSENT));
                continue;
            }
            int ahead = waiting.get(0, old).cardinality();
            waiting.clear(old);
            if (ahead > 0) {
                operations
                        .addObject()
                        .put("op", "move")
                        .put("from", list + "/" + (to + ahead))
                        .put("path", list + "/" + to);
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

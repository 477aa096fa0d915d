package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Json;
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

    /** A list is tested and replaced whole, because a position alone could have come to mean another item. */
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
                String escaped = name.replace("~", "~0").replace("/", "~1");
                walk(pointer + "/" + escaped, live.path(name), wanted.path(name), operations);
            }
            return;
        }
        // The server's test for null also passes on a field that is not there.
        add(operations, "test", pointer, live.isMissingNode() ? operations.nullNode() : live);
        add(operations, wanted.isMissingNode() ? "remove" : "add", pointer, wanted);
    }

    private static void add(ArrayNode operations, String verb, String pointer, JsonNode value) {
        ObjectNode operation = operations.addObject().put("op", verb).put("path", pointer);
        if (!value.isMissingNode()) {
            operation.set("value", value);
        }
    }
}

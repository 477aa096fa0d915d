package dev.roundtrip.controller.plan.write;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.JsonKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Computes the keys of one list's items, as the API server does when it merges that list. */
final class ListItemKeys {
    private final List<String> keyFields;

    /** The default of each key field, for a manifest that leaves it out. */
    private final ObjectNode defaults = Json.object().put("protocol", "TCP");

    /** @param keyFields empty for a set */
    ListItemKeys(List<String> keyFields, JsonNode previous, JsonNode live) {
        this.keyFields = keyFields;
        for (String field : keyFields) {
            if (!defaults.has(field)) {
                learnDefault(field, previous, live);
            }
        }
    }

    /** Learns a CRD's default for a key field from the live item whose manifest left that field out. */
    private void learnDefault(String field, JsonNode previous, JsonNode live) {
        JsonNode lacking = previous.valueStream()
                .filter(item -> !item.hasNonNull(field))
                .findFirst()
                .orElse(Json.ABSENT);
        if (lacking.isMissingNode()) {
            return;
        }
        Set<JsonKey> spelledOut = index(previous).keySet();
        live.valueStream()
                .filter(item -> item.has(field) && !spelledOut.contains(of(item)))
                .filter(item -> keyFields.stream()
                        .allMatch(key -> !lacking.hasNonNull(key) || Json.same(lacking.path(key), item.path(key))))
                .findFirst()
                .ifPresent(item -> defaults.set(field, item.path(field)));
    }

    JsonKey of(JsonNode item) {
        if (keyFields.isEmpty()) {
            return new JsonKey(item);
        }
        ObjectNode name = Json.object();
        for (String field : keyFields) {
            JsonNode value = item.path(field);
            JsonNode filled = BlankFields.isUnset(value) && defaults.has(field) ? defaults.path(field) : value;
            if (!filled.isMissingNode()) {
                name.set(field, filled);
            }
        }
        return new JsonKey(name);
    }

    /** The first item with each key, in the list's order. */
    Map<JsonKey, JsonNode> index(JsonNode list) {
        Map<JsonKey, JsonNode> items = new LinkedHashMap<>();
        if (list.isArray()) {
            list.forEach(item -> items.putIfAbsent(of(item), item));
        }
        return items;
    }
}

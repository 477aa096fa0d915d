package dev.roundtrip.writeback.format;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.model.ObjectRule;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Applies {@code state.exclude}. */
record Exclusions(List<ObjectRule> rules) {
    boolean hides(ObjectKey key) {
        return rules.stream().anyMatch(rule -> rule.place().length() == 0 && rule.matches(key));
    }

    /**
     * Returns the value at a path without its excluded parts, or {@link Json#ABSENT} if nothing is left. Parents that
     * become empty are removed too, or else they would appear and disappear with the excluded field.
     */
    JsonNode strip(ObjectKey key, FieldPath at, JsonNode value, JsonNode... objects) {
        JsonNode left = value;
        for (ObjectRule rule : rules) {
            if (rule.matches(key)) {
                left = remove(rule.place(), at, left.deepCopy(), objects);
            }
        }
        return left;
    }

    private static JsonNode remove(FieldPath excluded, FieldPath at, JsonNode value, JsonNode[] objects) {
        int shortest = Math.min(excluded.length(), Math.max(1, at.length()));
        for (int length = excluded.length(); length >= shortest; length--) {
            ObjectRule level = new ObjectRule("*", "*", excluded.prefix(length));
            for (FieldPath place : level.placesIn(at, value, objects).reversed()) {
                JsonNode found = place.get(value);
                if (length == excluded.length() || (found.isContainer() && found.isEmpty())) {
                    if (place.length() == 0) {
                        return Json.ABSENT;
                    }
                    place.remove(value);
                }
            }
        }
        return value;
    }
}

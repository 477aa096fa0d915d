package dev.roundtrip.renderer.manifest;

import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Limits the number of values in memory at once, and what the aliases of one file expand to. A few lines of aliases can
 * expand to gigabytes.
 */
final class YamlLimits {
    static final int MAX_DEPTH = 200;
    static final int MAX_VALUES = 250_000;
    static final int MAX_CHARACTERS = 8_000_000;
    static final int MAX_HELD = 500_000;
    static final int MAX_DOCUMENT = 8 << 20;

    private int values;
    private long characters;
    private int held;

    /** Counts one more value, and returns whether it is within the limit. */
    boolean countValue() {
        return ++held <= MAX_HELD;
    }

    /** Resets that count, once the values read so far are no longer in memory. */
    void release() {
        held = 0;
    }

    /** Counts an alias's copy of {@code node} at {@code depth}, and returns whether it is within the limits. */
    boolean countAlias(JsonNode node, int depth) {
        characters += node.isString() ? node.stringValue().length() : 0;
        for (Map.Entry<String, JsonNode> member : node.properties()) {
            characters += member.getKey().length();
        }
        if (++values > MAX_VALUES || characters > MAX_CHARACTERS || depth > MAX_DEPTH) {
            return false;
        }
        for (JsonNode child : node) {
            if (!countAlias(child, depth + 1)) {
                return false;
            }
        }
        return true;
    }
}

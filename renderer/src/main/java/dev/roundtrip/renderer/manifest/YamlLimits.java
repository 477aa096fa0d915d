package dev.roundtrip.renderer.manifest;

import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Bounds the values that are held at once, and what the aliases of one file expand to, since a few lines of them can stand for gigabytes. */
final class YamlLimits {
    static final int MAX_DEPTH = 200;
    static final int MAX_VALUES = 250_000;
    static final int MAX_CHARACTERS = 8_000_000;
    static final int MAX_HELD = 500_000;
    static final int MAX_DOCUMENT = 8 << 20;

    private int values;
    private long characters;
    private int held;

    /** Counts one more value that is written out, and says whether the bound still holds. */
    boolean admitsOne() {
        return ++held <= MAX_HELD;
    }

    /** The values read so far are no longer held. */
    void release() {
        held = 0;
    }

    /** Counts one more copy of {@code node}, placed at {@code depth}, and says whether the bounds still hold. */
    boolean admits(JsonNode node, int depth) {
        characters += node.isString() ? node.stringValue().length() : 0;
        for (Map.Entry<String, JsonNode> member : node.properties()) {
            characters += member.getKey().length();
        }
        if (++values > MAX_VALUES || characters > MAX_CHARACTERS || depth > MAX_DEPTH) {
            return false;
        }
        for (JsonNode child : node) {
            if (!admits(child, depth + 1)) {
                return false;
            }
        }
        return true;
    }
}

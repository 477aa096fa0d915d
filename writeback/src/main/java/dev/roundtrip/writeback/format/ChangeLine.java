package dev.roundtrip.writeback.format;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.model.OneLine;
import tools.jackson.databind.JsonNode;

/**
 * A redacted {@code FieldEdit}, as a line of a commit message.
 *
 * @param path empty for the object as a whole
 * @param before one line, or empty where there was no value
 */
public record ChangeLine(String object, String path, String before, String after) {
    public static final int LONGEST_VALUE = 200;
    static final int LONGEST_IN_SUBJECT = 60;
    public static final String NONE = "(none)";
    static final String HEALTH = "health";

    public static String print(JsonNode value) {
        return value.isMissingNode() ? "" : OneLine.of(Json.print(value), LONGEST_VALUE);
    }

    boolean isSameField(ChangeLine other) {
        return object.equals(other.object) && path.equals(other.path);
    }

    ChangeLine then(ChangeLine later) {
        return new ChangeLine(object, path, before, later.after);
    }

    /** Values that were cut short may still differ. */
    boolean isNoOp() {
        return before.equals(after) && before.length() < LONGEST_VALUE && (before.isEmpty() || !path.isEmpty());
    }

    String line(int longestValue) {
        if (path.isEmpty()) {
            return object + ": " + (before.isEmpty() ? "created" : after.isEmpty() ? "deleted" : "changed");
        }
        if (path.equals(HEALTH) && before.isEmpty()) {
            // What it was is not known, since the branch is never read back.
            return object + ": health is " + after;
        }
        return "%s: %s %s -> %s".formatted(object, path, shown(before, longestValue), shown(after, longestValue));
    }

    private static String shown(String value, int longest) {
        return value.isEmpty() ? NONE : OneLine.of(value, longest);
    }
}

package dev.roundtrip.writeback.origin;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * One stripped line of a value, or a map's key. Origins are tracked line by line, because a file in a ConfigMap often
 * has only one line that did not come from the repository.
 */
public record ValueLine(Place place, String text) {
    private static final Pattern SETTING = Pattern.compile("[\\w.\" -]{1,100}+(?:=(?!=|$)|: )");

    /** Returns a line's prefix such as {@code password: } or {@code --token=}, or the empty string. */
    public static String setting(String line) {
        Matcher setting = SETTING.matcher(line);
        return setting.lookingAt() ? setting.group() : "";
    }

    /** Visits every line of every string and number in an object, and every key that is not a field name. */
    public static void eachIn(JsonNode object, Consumer<ValueLine> action) {
        walk(Place.ROOT, object, action);
    }

    private static void walk(Place place, JsonNode node, Consumer<ValueLine> action) {
        if (node.isObject()) {
            node.forEachEntry((field, child) -> {
                if (!Place.isFieldName(field)) {
                    action.accept(new ValueLine(place.key(), field));
                }
                walk(place.field(field, node), child, action);
            });
        } else if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                walk(place.item(i, node), node.path(i), action);
            }
        } else if (node.isString() || node.isNumber()) {
            eachOf(node.asString(), text -> action.accept(new ValueLine(place, text)));
        }
    }

    /** Visits the lines of a text that are not blank. */
    public static void eachOf(String text, Consumer<String> action) {
        for (int from = 0, to; from < text.length(); from = to + 1) {
            to = endOf(text, from);
            String line = text.substring(from, to).strip();
            if (!line.isEmpty()) {
                action.accept(line);
            }
        }
    }

    public static int endOf(String text, int from) {
        int end = text.indexOf('\n', from);
        return end < 0 ? text.length() : end;
    }

    /** 64-bit FNV-1a. It has no key, so it is as secret as the text. Checkpoints store it, so it must not change. */
    public static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return hash;
    }

    @Override
    public String toString() {
        return "a line of " + place.name();
    }
}

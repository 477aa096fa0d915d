package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Glob;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An entry of {@code state.exclude} or {@code state.redact}. Kind and name take {@code *}.
 *
 * @param path null for the whole object
 */
public record ObjectRule(String kind, String name, @Nullable FieldPath path) {
    public boolean matches(ObjectKey key) {
        return Glob.matches(kind.toLowerCase(Locale.ROOT), key.kind().toLowerCase(Locale.ROOT))
                && Glob.matches(name, key.name());
    }

    public FieldPath place() {
        return path == null ? FieldPath.ROOT : path;
    }

    /**
     * Returns the paths that this rule matches inside the value at a path, relative to that value and in document
     * order. The root path means the whole value.
     */
    public List<FieldPath> placesIn(FieldPath at, JsonNode value, JsonNode... objects) {
        List<Step> steps = place().steps();
        int shared = Math.min(steps.size(), at.length());
        for (int i = 0; i < shared; i++) {
            JsonNode known = i == at.length() - 1 ? value : Json.ABSENT;
            if (!mayMeet(steps.get(i), at.prefix(i + 1), known, objects)) {
                return List.of();
            }
        }
        return new FieldPath(steps.subList(shared, steps.size())).expand(value);
    }

    /** A list item can be addressed by index or by key. If in doubt, assume it is the same item, which hides more. */
    private static boolean mayMeet(Step mine, FieldPath at, JsonNode known, JsonNode[] objects) {
        Step theirs = at.steps().getLast();
        if (mine instanceof Step.Field || mine instanceof Step.AnyField || theirs instanceof Step.Field) {
            return mine.equals(theirs) || (mine instanceof Step.AnyField && theirs instanceof Step.Field);
        }
        if (mine instanceof Step.Item item) {
            if (item.matches(known)) {
                return true;
            }
            if (theirs instanceof Step.Item other
                    && other.fields().keySet().containsAll(item.fields().keySet())) {
                return item.matches(Json.object().setAll(other.fields()));
            }
        }
        if (mine instanceof Step.Index && theirs instanceof Step.Index) {
            return mine.equals(theirs);
        }
        return at.parent().child(mine).covers(at, objects)
                || Arrays.stream(objects).allMatch(object -> at.get(object).isMissingNode());
    }
}

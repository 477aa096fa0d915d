package dev.roundtrip.renderer.compare;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * Compares two renders of one object. Paths name list items by position. A map key that differs is reported at the path
 * of its entry, with the key as the text.
 */
public final class TreeDiff {
    /** @param parts the parts of {@code text} that differ */
    public record Difference(FieldPath path, String text, List<String> parts) {}

    private final Predicate<String> isPublic;
    private final List<Difference> found = new ArrayList<>();

    private TreeDiff(Predicate<String> isPublic) {
        this.isPublic = isPublic;
    }

    /** @param isPublic the words that are not reported where {@code theirs} has no value to compare with */
    public static List<Difference> of(JsonNode mine, JsonNode theirs, Predicate<String> isPublic) {
        TreeDiff diff = new TreeDiff(isPublic);
        diff.compare(FieldPath.ROOT, mine, theirs);
        return diff.found;
    }

    private void compare(FieldPath path, JsonNode mine, JsonNode theirs) {
        if (mine.isObject()) {
            compareMaps(path, mine, theirs);
        } else if (mine.isArray()) {
            int[] partners = Pairing.ofItems(mine, theirs);
            for (int i = 0; i < partners.length; i++) {
                compare(path.child(new Step.Index(i)), mine.path(i), theirs.path(partners[i]));
            }
        } else if (!mine.isNull() && !Json.same(mine, theirs)) {
            compareTexts(path, mine.asString(), theirs);
        }
    }

    private void compareMaps(FieldPath path, JsonNode mine, JsonNode theirs) {
        Iterator<String> spare =
                theirs.propertyNames().stream().filter(name -> !mine.has(name)).iterator();
        for (Map.Entry<String, JsonNode> entry : mine.properties()) {
            String name = entry.getKey();
            JsonNode partner = theirs.path(name);
            if (partner.isMissingNode() && !TextDiff.notPublic(name, isPublic).isEmpty()) {
                JsonNode renamed = spare.hasNext() ? Json.string(spare.next()) : Json.ABSENT;
                compareTexts(path.field(name), name, renamed);
                partner = renamed.isString() ? theirs.path(renamed.stringValue()) : partner;
            }
            compare(path.field(name), entry.getValue(), partner);
        }
    }

    private void compareTexts(FieldPath path, String text, JsonNode theirs) {
        List<String> parts = theirs.isValueNode() && !theirs.isMissingNode() && !theirs.isNull()
                ? TextDiff.differing(text, theirs.asString())
                : TextDiff.notPublic(text, isPublic);
        if (!parts.isEmpty()) {
            found.add(new Difference(path, text, parts));
        }
    }
}

package dev.roundtrip.renderer.compare;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * Finds the values that depend on secrets, by comparing a render with one that had other secrets. Paths name list items
 * by position. A map key that differs is reported at the path of its entry, with the key as the text.
 */
public final class RenderDiff {
    private final ObjectKey object;
    private final Predicate<String> isPublic;
    private final List<DerivedValue> found = new ArrayList<>();

    private RenderDiff(ObjectKey object, Predicate<String> isPublic) {
        this.object = object;
        this.isPublic = isPublic;
    }

    /**
     * The values of {@code real} that differ in {@code other}.
     *
     * @param isPublic whether a word occurs in a non-secret file. It is asked only about values with no counterpart in
     *     {@code other}, such as those of an object that a secret switched on
     */
    public static Set<DerivedValue> between(RenderResult real, RenderResult other, Predicate<String> isPublic) {
        Set<DerivedValue> found = new HashSet<>();
        int[] partners = Pairing.ofObjects(real.objects(), other.objects());
        for (int i = 0; i < partners.length; i++) {
            Manifest mine = real.objects().get(i).manifest();
            Manifest theirs =
                    partners[i] < 0 ? null : other.objects().get(partners[i]).manifest();
            if (!mine.equals(theirs)) {
                found.addAll(between(mine, theirs == null ? Json.ABSENT : theirs.tree(), isPublic));
            }
        }
        return found;
    }

    /** The same for one object. */
    public static List<DerivedValue> between(Manifest mine, JsonNode theirs, Predicate<String> isPublic) {
        RenderDiff diff = new RenderDiff(mine.key(), isPublic);
        diff.compare(FieldPath.ROOT, mine.tree(), theirs);
        return diff.found;
    }

    /** The fallback if the second render fails: every word of {@code real} that is not public counts as derived. */
    public static Set<DerivedValue> notPublic(RenderResult real, Predicate<String> isPublic) {
        return between(real, RenderResult.EMPTY, isPublic);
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
            found.add(new DerivedValue(object, path, text, parts));
        }
    }
}

package dev.roundtrip.renderer.compare;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderResult;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Finds the values that depend on secrets, by comparing a render with one that had other secrets. */
public final class RenderDiff {
    private RenderDiff() {}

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
                JsonNode counterpart = theirs == null ? Json.ABSENT : theirs.tree();
                TreeDiff.of(mine.tree(), counterpart, isPublic)
                        .forEach(place ->
                                found.add(new DerivedValue(mine.key(), place.path(), place.text(), place.parts())));
            }
        }
        return found;
    }

    /** The fallback if the second render fails: every word of {@code real} that is not public counts as derived. */
    public static Set<DerivedValue> notPublic(RenderResult real, Predicate<String> isPublic) {
        return between(real, RenderResult.EMPTY, isPublic);
    }
}

package dev.roundtrip.renderer.compare;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** The places where a render differs from one that had other secret inputs. */
public final class RenderDiff {
    private RenderDiff() {}

    /**
     * What {@code real} has and {@code other} has otherwise.
     *
     * @param spelled whether a public file spells out a word. It is asked only about what has no counterpart in {@code
     *     other}, such as an object that a secret switched on
     */
    public static Set<DerivedValue> between(RenderResult real, RenderResult other, Predicate<String> spelled) {
        Set<DerivedValue> found = new HashSet<>();
        int[] partners =
                Pairing.ofObjects(real.objects(), other.objects(), RenderedObject::manifest, RenderedObject::origin);
        for (int i = 0; i < partners.length; i++) {
            Manifest mine = real.objects().get(i).manifest();
            Manifest theirs =
                    partners[i] < 0 ? null : other.objects().get(partners[i]).manifest();
            if (!mine.equals(theirs)) {
                JsonNode counterpart = theirs == null ? Json.ABSENT : theirs.tree();
                TreeDiff.of(mine.tree(), counterpart, spelled)
                        .forEach(place ->
                                found.add(new DerivedValue(mine.key(), place.path(), place.text(), place.parts())));
            }
        }
        return found;
    }

    /** For when the other render failed: every word of {@code real} that no public file spells out. */
    public static Set<DerivedValue> notPublic(RenderResult real, Predicate<String> spelled) {
        return between(real, RenderResult.EMPTY, spelled);
    }
}

package dev.roundtrip.renderer.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;

/**
 * A field of a render whose value was generated, or computed from a secret.
 *
 * @param object the key as it was rendered. Its namespace may be empty, and a later overlay may rename it
 * @param text the whole value at {@code path}
 * @param parts the secret parts of {@code text}, which may be all of it
 */
public record DerivedValue(ObjectKey object, FieldPath path, String text, List<String> parts) {
    public DerivedValue {
        parts = List.copyOf(parts);
    }

    /** The same field after its text has changed. If a secret part is no longer in it, all of it counts as secret. */
    public DerivedValue rewritten(ObjectKey newObject, String newText) {
        return new DerivedValue(
                newObject, path, newText, parts.stream().allMatch(newText::contains) ? parts : List.of(newText));
    }

    @Override
    public String toString() {
        return "DerivedValue[" + object.kind() + "]";
    }
}

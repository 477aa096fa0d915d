package dev.roundtrip.renderer.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;

/**
 * A place in a render whose value was computed from a secret, or generated.
 *
 * @param object as it was rendered, so its namespace may be empty and a later overlay may rename it
 * @param text the whole value at {@code path}
 * @param parts the stretches of {@code text} that are secret, which may be all of it
 */
public record DerivedValue(ObjectKey object, FieldPath path, String text, List<String> parts) {
    public DerivedValue {
        parts = List.copyOf(parts);
    }

    @Override
    public String toString() {
        return "Derived[" + object.kind() + "]";
    }
}

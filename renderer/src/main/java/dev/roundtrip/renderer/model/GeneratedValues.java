package dev.roundtrip.renderer.model;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.Set;

/**
 * The values that a render generated or kept. The next render works without them, but uses them to resolve ambiguity.
 *
 * @param keys for each Secret, by its rendered key, the keys that hold a generated value
 * @param values the generated parts, in base64
 * @param checksums the deployed checksums that were kept, by the computed ones that they replace
 */
public record GeneratedValues(Map<ObjectKey, Set<String>> keys, Set<String> values, Map<String, String> checksums) {
    public static final GeneratedValues NONE = new GeneratedValues(Map.of(), Set.of(), Map.of());

    public GeneratedValues {
        keys = Map.copyOf(keys);
        values = Set.copyOf(values);
        checksums = Map.copyOf(checksums);
    }

    @Override
    public String toString() {
        return "GeneratedValues" + keys;
    }
}

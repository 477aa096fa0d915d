package dev.roundtrip.renderer.model;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.Set;

/**
 * What a render generated or kept. The next render does not depend on it, but uses it to settle doubts.
 *
 * @param keys for each Secret, as it was rendered, the keys that hold a generated value
 * @param values the generated parts, in base64
 * @param checksums the deployed values that stand in for computed ones, by the computed one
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
        return "Seeds" + keys;
    }
}

package dev.roundtrip.renderer.model;

import java.util.Set;

/**
 * One entry of {@code valuesFrom}.
 *
 * @param label what messages call it, as in {@code Secret shop-values, key values.yaml}
 * @param secret whether its values are to be redacted
 * @param secretParts the parts of its values that variables from a Secret put there
 */
public record ValuesDocument(String label, String yaml, boolean secret, Set<String> secretParts) {
    public ValuesDocument {
        secretParts = Set.copyOf(secretParts);
    }

    public ValuesDocument(String label, String yaml, boolean secret) {
        this(label, yaml, secret, Set.of());
    }

    @Override
    public String toString() {
        return label;
    }
}

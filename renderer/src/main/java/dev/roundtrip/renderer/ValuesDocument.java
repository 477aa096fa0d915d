package dev.roundtrip.renderer;

/**
 * One entry of {@code valuesFrom}.
 *
 * @param label what messages call it, as in {@code Secret shop-values, key values.yaml}
 * @param secret whether its values are to be redacted
 */
public record ValuesDocument(String label, String yaml, boolean secret) {
    @Override
    public String toString() {
        return label;
    }
}

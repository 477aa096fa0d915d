package dev.roundtrip.renderer.manifest;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NumericNode;

/** A value as the key of a hash map, in which values are equal as by {@link Json#same}. */
public record JsonKey(JsonNode value) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonKey key && Json.same(value, key.value);
    }

    @Override
    public int hashCode() {
        return hash(value);
    }

    private static int hash(JsonNode value) {
        if (value instanceof NumericNode number && !number.isNaN()) {
            // Adding zero makes -0.0 into 0.0.
            return Double.hashCode(number.doubleValue() + 0.0);
        }
        if (!value.isContainer()) {
            return value.hashCode();
        }
        int hash = 0;
        if (value.isArray()) {
            for (JsonNode item : value) {
                hash = mix(hash, hash(item));
            }
        }
        for (Map.Entry<String, JsonNode> member : value.properties()) {
            hash += mix(member.getKey().hashCode(), hash(member.getValue()));
        }
        return hash;
    }

    /** Plain sums would give items such as {@code {from: 1, to: 2}} and {@code {from: 2, to: 1}} one hash. */
    static int mix(int one, int other) {
        return Long.hashCode((((long) one << Integer.SIZE) + other) * 0x9e3779b97f4a7c15L);
    }
}

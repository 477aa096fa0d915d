package dev.roundtrip.writeback;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;

/**
 * What a folder's {@code sync.yaml} and {@code README.md} say.
 *
 * @param revision the last source commit that changed the render, or the empty string if there is none yet
 * @param fields kept fields, conflicts and drift
 */
public record Summary(
        String sourceUrl,
        String sourcePath,
        String revision,
        String mode,
        String health,
        int objects,
        List<Field> fields) {
    public Summary {
        fields = List.copyOf(fields);
    }

    public record Field(ObjectKey key, FieldRecord field) {}
}

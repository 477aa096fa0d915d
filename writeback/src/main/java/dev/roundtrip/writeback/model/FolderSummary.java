package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;

/**
 * The contents of a folder's {@code sync.yaml} and {@code README.md}.
 *
 * @param revision the last source commit that changed the render, or empty if there is none yet
 * @param fields kept fields, conflicts and drift
 * @param chartVersion empty unless the source is a chart
 */
public record FolderSummary(
        String sourceUrl,
        String sourcePath,
        String revision,
        String mode,
        String health,
        int objects,
        List<Field> fields,
        String chartVersion) {
    public FolderSummary {
        fields = List.copyOf(fields);
    }

    public record Field(ObjectKey key, FieldRecord field) {}
}

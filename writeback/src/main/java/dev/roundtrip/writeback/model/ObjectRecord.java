package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is recorded about one object, except its status. A null manifest gets no file.
 *
 * @param live without status, managedFields and bookkeeping, and not redacted yet. Null also removes the status file
 */
public record ObjectRecord(
        ObjectKey key, @Nullable Manifest desired, @Nullable Manifest live, List<FieldRecord> changes) {
    public ObjectRecord {
        changes = List.copyOf(changes);
    }
}

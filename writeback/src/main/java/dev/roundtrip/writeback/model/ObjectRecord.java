package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is recorded of one object, bar its status. A null manifest has no file.
 *
 * @param live without status, managedFields and bookkeeping, but not yet redacted; null also removes the status file
 */
public record ObjectRecord(
        ObjectKey key, @Nullable Manifest desired, @Nullable Manifest live, List<FieldRecord> changes) {
    public ObjectRecord {
        changes = List.copyOf(changes);
    }
}

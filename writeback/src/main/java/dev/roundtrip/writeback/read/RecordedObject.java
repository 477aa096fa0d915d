package dev.roundtrip.writeback.read;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.writeback.model.FieldRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One object as read back from the state branch. It is well-formed, but anyone who may push could have written it, and
 * digests stand where its secrets were.
 *
 * @param file its live file, for messages
 * @param desired null for an object that Git did not declare
 * @param status {@code Json.ABSENT} if none is on record
 */
public record RecordedObject(
        String file, @Nullable Manifest desired, Manifest live, JsonNode status, List<FieldRecord> changes) {
    public RecordedObject {
        changes = List.copyOf(changes);
    }
}

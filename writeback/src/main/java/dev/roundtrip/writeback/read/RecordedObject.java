package dev.roundtrip.writeback.read;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.writeback.model.FieldRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One object as read from the state branch. Its secrets are digests, and anyone who may push could have written it.
 *
 * @param file the path of its live file, for messages
 * @param desired null for an object that Git did not declare
 * @param status {@code Json.ABSENT} if none was recorded
 */
public record RecordedObject(
        String file, @Nullable Manifest desired, Manifest live, JsonNode status, List<FieldRecord> changes) {
    public RecordedObject {
        changes = List.copyOf(changes);
    }
}

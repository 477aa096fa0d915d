package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The break-glass annotation: while it names a time still ahead, nothing on the object is undone. */
public final class Hold {

    static final FieldPath PATH = FieldPath.of("metadata", "annotations", Markers.HOLD_UNTIL);

    private Hold() {}

    /** Empty if there is no annotation, or it is not a time. */
    public static Optional<Instant> until(JsonNode object) {
        String text = Json.text(PATH.get(object));
        try {
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.of(OffsetDateTime.parse(text).toInstant());
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }

    static boolean isActive(JsonNode object, Instant now) {
        return until(object).filter(now::isBefore).isPresent();
    }
}

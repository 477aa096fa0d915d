package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The break-glass annotation: while it names a time still ahead, nothing on the object is undone. */
public final class Hold {
    public static final String ANNOTATION = "roundtrip.dev/hold-until";

    static final FieldPath PATH = FieldPath.of("metadata", "annotations", ANNOTATION);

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

    public static boolean isUnreadable(JsonNode object) {
        return !PATH.get(object).isMissingNode() && until(object).isEmpty();
    }

    static boolean isActive(JsonNode object, Instant now) {
        return until(object).filter(now::isBefore).isPresent();
    }
}

package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The hold on one object. Until its time has passed, nothing on the object is undone.
 *
 * <p>The annotation starts a hold, but can be lost by accident: {@code kubectl rollout undo} and {@code kubectl
 * replace} overwrite all annotations. Such a change counts as drift. So the hold is the value that the annotation is
 * <em>expected</em> to have, and undoing the drift restores the annotation.
 */
public final class ObjectHold {
    public static final FieldPath PATH = SpecialFields.HOLD_UNTIL;

    private ObjectHold() {}

    /** When the object's own hold ends, even if that has passed. Empty if it has no valid hold. */
    public static Optional<Instant> until(ObjectState state) {
        return timeOf(valueOf(state));
    }

    /** Sets the object's hold, or ends it if {@code until} is empty. */
    public static ObjectState set(ObjectState state, Optional<Instant> until) {
        if (until(state).equals(until)) {
            return state;
        }
        JsonNode wanted =
                until.<JsonNode>map(time -> Json.string(time.toString())).orElse(Json.ABSENT);
        List<KeptField> kept =
                new ArrayList<>(state.keptWhere(each -> !each.path().equals(PATH)));
        List<Drift> drift = new ArrayList<>(state.driftWhere(each -> !isAbout(each)));
        if (until.isPresent()) {
            JsonNode git = PATH.get(state.declared().tree());
            kept.add(new KeptField(PATH, MetadataKeys.HOLD_MANAGER, KeptField.Reason.EXEMPT, git));
        }
        if (!Json.same(wanted, PATH.get(state.seen().tree()))) {
            drift.add(new Drift(PATH, MetadataKeys.HOLD_MANAGER, wanted));
        }
        return state.with(kept, drift);
    }

    public static boolean isAbout(Drift drift) {
        return drift.path().equals(PATH);
    }

    private static JsonNode valueOf(ObjectState state) {
        return state.drift().stream()
                .filter(ObjectHold::isAbout)
                .map(Drift::expected)
                .findFirst()
                .orElseGet(() -> PATH.get(state.seen().tree()));
    }

    /** The time in a hold annotation, or empty if it does not parse. */
    public static Optional<Instant> timeOf(JsonNode value) {
        String text = Json.text(value);
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(Instant.from(OffsetDateTime.parse(text)));
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }
}

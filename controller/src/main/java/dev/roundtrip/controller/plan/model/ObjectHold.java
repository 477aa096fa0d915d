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
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * An object's hold: while it names a time still ahead, nothing on the object is undone.
 *
 * <p>The annotation asks for a hold, but is not trusted to keep it. {@code kubectl rollout undo} swaps all of a
 * Deployment's annotations for those of an old ReplicaSet, and {@code kubectl replace} for those of a file. Such a change
 * of the annotation is drift, so the hold is the value that the annotation is <em>expected</em> to have, and undoing
 * puts the annotation right.
 */
public final class ObjectHold {
    public static final FieldPath PATH = SpecialFields.HOLD_UNTIL;

    private ObjectHold() {}

    /** The time of the object's own hold, even if that has passed. Empty if it has none, or that is not a time. */
    public static Optional<Instant> until(ObjectState state) {
        return timeOf(valueOf(state));
    }

    /**
     * Sets the object's hold, as a request on the GitSync asks.
     *
     * @param until empty to end it
     */
    public static ObjectState set(ObjectState state, Optional<Instant> until) {
        if (until(state).equals(until)) {
            return state;
        }
        JsonNode wanted =
                until.<JsonNode>map(time -> Json.string(time.toString())).orElse(Json.ABSENT);
        List<KeptField> kept = new ArrayList<>(state.kept());
        List<Drift> drift = new ArrayList<>(state.drift());
        kept.removeIf(each -> each.path().equals(PATH));
        drift.removeIf(ObjectHold::isAbout);
        if (until.isPresent()) {
            kept.add(new KeptField(
                    PATH,
                    MetadataKeys.HOLD_MANAGER,
                    KeptField.Reason.EXEMPT,
                    PATH.get(state.declared().tree())));
        }
        if (!Json.same(wanted, PATH.get(state.seen().tree()))) {
            drift.add(new Drift(PATH, MetadataKeys.HOLD_MANAGER, wanted));
        }
        return state.with(kept, drift);
    }

    public static boolean isAbout(Drift drift) {
        return drift.path().equals(PATH);
    }

    static boolean isActive(ObjectState state, KnownHolds known, Instant now) {
        return Stream.concat(known.all().stream(), until(state).stream()).anyMatch(now::isBefore);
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
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.of(OffsetDateTime.parse(text).toInstant());
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }
}

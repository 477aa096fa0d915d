package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.plan.ownership.ManagedFields;
import dev.roundtrip.controller.plan.ownership.OwnershipRules;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    public static final FieldPath PATH = FieldPath.of("metadata", "annotations", MetadataKeys.HOLD_UNTIL);

    /** These managers come to own the annotation only when a person has written that very value. */
    private static final Set<String> EXPLICIT =
            Set.of(MetadataKeys.HOLD_MANAGER, "kubectl-annotate", "kubectl-edit", "kubectl-patch");

    /** These send a whole object, which may be an old copy. */
    private static final Set<String> WHOLE_OBJECT_WRITERS = Set.of("kubectl-replace", "kubectl-client-side-apply");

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

    /**
     * Corrects the verdict on somebody's change of the annotation.
     *
     * @param alone whether nothing else in the object's content has changed
     */
    public static OwnershipRules.Verdict judge(
            OwnershipRules.Verdict verdict, ObjectState state, JsonNode live, boolean alone, PlanContext context) {
        if (context.observing() || !(verdict instanceof OwnershipRules.Keep)) {
            return verdict;
        }
        Optional<Instant> current = until(state).filter(context.now()::isBefore);
        if (PATH.get(live).isMissingNode()) {
            // A write that replaces the annotations takes Roundtrip's mark away too, or makes a new object.
            boolean marked = !Json.text(live, "metadata", "annotations", MetadataKeys.SYNC)
                    .isEmpty();
            // A removal has no author. One that is put down to the server is recorded with the rest of the write.
            AttributedChange.Source source = alone ? AttributedChange.Source.MANUAL : AttributedChange.Source.SERVER;
            return current.isEmpty() || (alone && marked && state.applied())
                    ? new OwnershipRules.Keep(FieldOwner.NOBODY, source, KeptField.Reason.EXEMPT)
                    : new OwnershipRules.Undo(FieldManagers.UNKNOWN, source);
        }
        return isIntended(live, current, alone, context)
                ? verdict
                : new OwnershipRules.Undo(writerOf(live).manager(), AttributedChange.Source.MANUAL);
    }

    /** For an object of which nothing reliable is remembered: weighs its annotation against what the status lists. */
    public static ObjectState found(ObjectState state, JsonNode live, PlanContext context) {
        Optional<Instant> listed = context.holds().listed().filter(context.now()::isBefore);
        boolean annotated = !PATH.get(live).isMissingNode();
        boolean ended =
                timeOf(PATH.get(live)).filter(context.holds().ended()::contains).isPresent();
        boolean stands = annotated ? !ended && isIntended(live, listed, false, context) : listed.isEmpty();
        return context.observing() || stands ? state : set(state, listed);
    }

    /** A value that came along with other changes may begin or lengthen a hold, but neither shorten nor revive one. */
    private static boolean isIntended(JsonNode live, Optional<Instant> current, boolean alone, PlanContext context) {
        Optional<Instant> written = timeOf(PATH.get(live));
        FieldOwner writer = writerOf(live);
        if (written.isPresent() && written.equals(current)) {
            return true;
        }
        if (isRolloutUndo(ObjectKey.of(live), writer)) {
            return false;
        }
        if (EXPLICIT.contains(writer.manager()) || (alone && !WHOLE_OBJECT_WRITERS.contains(writer.manager()))) {
            return true;
        }
        return written.filter(context.holds().ended()::contains).isEmpty()
                && current.map(end -> written.filter(end::isBefore).isPresent()).orElse(true);
    }

    /**
     * Every command of kubectl that can write an annotation names itself, like {@code kubectl-annotate}, except for
     * {@code rollout undo}. That goes by the program's file name.
     */
    private static boolean isRolloutUndo(ObjectKey key, FieldOwner writer) {
        String program = writer.manager().replace(".exe", "");
        return key.is("apps", "Deployment")
                && !writer.applies()
                && (program.equals("oc")
                        || program.equals("k9s")
                        || (program.startsWith("kubectl") && !program.startsWith("kubectl-")));
    }

    private static FieldOwner writerOf(JsonNode live) {
        return new ManagedFields(live).owners(PATH).stream().findFirst().orElse(FieldOwner.NOBODY);
    }

    private static JsonNode valueOf(ObjectState state) {
        return state.drift().stream()
                .filter(ObjectHold::isAbout)
                .map(Drift::expected)
                .findFirst()
                .orElseGet(() -> PATH.get(state.seen().tree()));
    }

    private static Optional<Instant> timeOf(JsonNode value) {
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

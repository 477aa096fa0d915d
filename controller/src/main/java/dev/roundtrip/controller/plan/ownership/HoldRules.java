package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.AttributedChange.Source;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectHold;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.ownership.OwnershipRules.Verdict;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Decides whether a change of an object's hold annotation was intended, or was a side effect of another write. */
final class HoldRules {
    /** These managers own the annotation only if a person has written that exact value. */
    private static final Set<String> EXPLICIT =
            Set.of(MetadataKeys.HOLD_MANAGER, "kubectl-annotate", "kubectl-edit", "kubectl-patch");

    /** These send a whole object, which may be an old copy. */
    private static final Set<String> WHOLE_OBJECT_WRITERS = Set.of("kubectl-replace", "kubectl-client-side-apply");

    private HoldRules() {}

    /** Corrects the verdict on a change of the annotation. {@code alone} means that nothing else has changed. */
    static Verdict decide(Verdict verdict, ObjectState state, JsonNode live, boolean alone, PlanContext context) {
        if (context.observing() || !(verdict instanceof OwnershipRules.Keep)) {
            return verdict;
        }
        Optional<Instant> current = ObjectHold.until(state).filter(context.now()::isBefore);
        if (!ObjectHold.PATH.existsIn(live)) {
            // A write that replaces all annotations, or the whole object, removes the GitSync's annotation too.
            boolean marked = !ObjectMeta.gitSync(live).isEmpty();
            // A removal has no author. Attributing it to the server records it together with the rest of the write.
            Source source = alone ? Source.MANUAL : Source.SERVER;
            return current.isEmpty() || (alone && marked && state.applied())
                    ? new OwnershipRules.Keep(FieldOwner.NOBODY, source, KeptField.Reason.EXEMPT)
                    : new OwnershipRules.Undo(FieldManagers.UNKNOWN, source);
        }
        return isIntended(live, current, alone, context)
                ? verdict
                : new OwnershipRules.Undo(writerOf(live).manager(), Source.MANUAL);
    }

    /** For an object with no reliable state, decides between its annotation and the hold that the status lists. */
    static ObjectState onAdoption(ObjectState state, JsonNode live, PlanContext context) {
        Optional<Instant> listed = context.holds().listed().filter(context.now()::isBefore);
        boolean annotated = ObjectHold.PATH.existsIn(live);
        boolean ended = ObjectHold.timeOf(ObjectHold.PATH.get(live))
                .filter(context.holds().ended()::contains)
                .isPresent();
        boolean stands = annotated ? !ended && isIntended(live, listed, false, context) : listed.isEmpty();
        return context.observing() || stands ? state : ObjectHold.set(state, listed);
    }

    /** A value written along with other changes may start or extend a hold, but not shorten or revive one. */
    private static boolean isIntended(JsonNode live, Optional<Instant> current, boolean alone, PlanContext context) {
        Optional<Instant> written = ObjectHold.timeOf(ObjectHold.PATH.get(live));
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

    /** {@code rollout undo} uses the program's name as its manager. Other commands add theirs: {@code kubectl-edit}. */
    private static boolean isRolloutUndo(ObjectKey key, FieldOwner writer) {
        String program = writer.manager().replace(".exe", "");
        return key.is("apps", "Deployment")
                && !writer.applies()
                && (program.equals("oc")
                        || program.equals("k9s")
                        || (program.startsWith("kubectl") && !program.startsWith("kubectl-")));
    }

    private static FieldOwner writerOf(JsonNode live) {
        return new ManagedFields(live)
                .owners(ObjectHold.PATH).stream().findFirst().orElse(FieldOwner.NOBODY);
    }
}

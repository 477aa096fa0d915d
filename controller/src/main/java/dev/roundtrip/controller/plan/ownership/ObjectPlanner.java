package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.JsonPatch;
import dev.roundtrip.controller.plan.diff.JsonTrees;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.KeptField.Reason;
import dev.roundtrip.controller.plan.model.ObjectHold;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult;
import dev.roundtrip.controller.plan.model.ObserveResult.Resolved;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.model.Safeguard;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Every decision about one object, as pure functions of what Git declares, what the cluster holds, what is remembered
 * and the rules. The controller, Observe mode and {@code diff} all decide here.
 */
public final class ObjectPlanner {
    private ObjectPlanner() {}

    /** First sight of an object that Roundtrip has not written, or a new manifest for one that it only observes. */
    public static ObjectState adopt(
            @Nullable ObjectState earlier, Manifest target, ObjectNode live, PlanContext context) {
        return KeptFieldReview.of(Adoption.of(earlier, target, live, context), context);
    }

    /**
     * Roundtrip wrote the object for the first time, and stopped before it could save that. If that write created the
     * object, whatever a person has added came later, and is undone like any change by hand.
     */
    public static ObjectState adoptAfterCrash(Manifest target, ObjectNode live, PlanContext context) {
        if (!new ManagedFields(live).isCreatedBySelf()) {
            return adopt(null, target, live, context);
        }
        ObjectState found = Adoption.trustingManagedFields(target, live, context);
        Map<Boolean, List<KeptField>> byHand = found.kept().stream()
                .collect(Collectors.partitioningBy(kept -> kept.is(Reason.FOUND)
                        && context.roleOf(kept.manager()) == FieldManagers.Role.MANUAL
                        && WritePolicy.of(target) != WritePolicy.MERGE));
        List<Drift> drift = Stream.concat(
                        found.drift().stream(),
                        byHand.getOrDefault(true, List.of()).stream()
                                .map(kept -> new Drift(kept.path(), kept.manager(), Json.ABSENT)))
                .toList();
        return KeptFieldReview.of(
                KeptFieldReview.applyKeepRules(found.with(byHand.getOrDefault(false, List.of()), drift), context),
                context);
    }

    /** For a reader who may not see the checkpoint. It exists all the same, so nothing is in doubt for want of it. */
    public static ObjectState adoptWithoutCheckpoint(Manifest target, ObjectNode live, PlanContext context) {
        return KeptFieldReview.of(Adoption.trustingManagedFields(target, live, context), context);
    }

    /** Settles the kept fields that are in doubt by what a restored checkpoint says of the same values. */
    public static ObjectState mergeRestored(ObjectState state, ObjectState restored, PlanContext context) {
        KeptFieldMerge merge = new KeptFieldMerge(restored, state.declared(), context);
        JsonNode values = state.expected();
        StateEditor editor = new StateEditor(state, state.declared().tree(), values);
        Set<FieldPath> inDoubt = state.kept().stream()
                .filter(KeptField::isUncertain)
                .map(KeptField::path)
                .collect(Collectors.toSet());
        for (KeptField kept : merge.editor.kept) {
            FieldPath path = kept.path();
            if (inDoubt.contains(path) && path.isSameIn(merge.values, values)) {
                editor.forget(path);
                editor.keep(kept);
            }
        }
        return KeptFieldReview.of(state.with(editor.kept, editor.drift), context);
    }

    /** Somebody else's write. It may take more to judge it; {@link #resolve} then has the last word. */
    public static ObserveResult observe(ObjectState state, ObjectNode live, PlanContext context) {
        ChangeClassifier observer = new ChangeClassifier(state, live, context, false);
        if (observer.needsAutoscaler()) {
            return new ObserveResult.NeedsAutoscaler(
                    SpecialFields.REPLICAS.get(live).asInt());
        }
        if (observer.needsDryRun()) {
            return new ObserveResult.NeedsDryRun(applyBody(state, state.declared(), live, context));
        }
        return reviewedAfterOthers(observer.resolve(Json.ABSENT), live, context);
    }

    /** @param dryRun the answer to {@link ObserveResult.NeedsDryRun}, or {@link Json#ABSENT} if there is none */
    public static Resolved resolve(ObjectState state, ObjectNode live, JsonNode dryRun, PlanContext context) {
        return reviewedAfterOthers(new ChangeClassifier(state, live, context, false).resolve(dryRun), live, context);
    }

    /** Takes account of what changed around an object: its rules, its autoscaler or the time. */
    public static ObjectState review(ObjectState state, PlanContext context) {
        return KeptFieldReview.of(KeptFieldReview.applyKeepRules(state, context), context);
    }

    /** The body that applies {@code target} to an existing object. */
    public static ObjectNode applyBody(ObjectState state, Manifest target, ObjectNode live, PlanContext context) {
        return ApplyBody.of(state, new KeptFieldMerge(state, target, context), live, context);
    }

    /** A JSON patch to the same effect as {@link #applyBody}, if there is one, for an object that others keep writing. */
    public static Optional<ArrayNode> applyByPatch(
            ObjectState state, Manifest target, ObjectNode live, PlanContext context) {
        return ApplyPatch.of(state, target, live, context);
    }

    /** The server's answer to {@link #applyBody} or {@link #applyByPatch}. */
    public static Resolved afterApply(ObjectState state, Manifest target, ObjectNode live, PlanContext context) {
        List<JsonChange> lost = PostApplyState.removedByOthers(state, target, live);
        if (lost.isEmpty()) {
            return reviewed(PostApplyState.of(state, target, live, context), context);
        }
        ObjectNode written = live.deepCopy();
        lost.forEach(change -> change.path().set(written, change.before()));
        Resolved own = reviewed(PostApplyState.of(state, target, written, context), context);
        return own.then(resolve(own.state(), live, Json.ABSENT, context));
    }

    /**
     * The content that applying {@code target} would leave, once drift is undone too.
     *
     * @param dryRun the server's answer to {@link #applyBody}, or null to estimate without defaults and admission
     */
    public static ObjectNode predict(
            ObjectState state, Manifest target, ObjectNode live, @Nullable ObjectNode dryRun, PlanContext context) {
        ObjectState after = dryRun == null
                ? estimate(state, target, live, context)
                : afterApply(state, target, dryRun, context).state();
        ObjectNode content = after.isHeld(context) ? after.seen().tree() : after.expected();
        JsonNode next = ObjectContent.of(target.tree());
        StateEditor editor = new StateEditor(after, next, content);
        if (dryRun == null) {
            // An estimate knows of no removal.
            Stream<FieldPath> leaving = state.applied()
                    ? Differ.diff(ObjectContent.of(state.declared().tree()), next).stream()
                            .filter(JsonChange::isRemoval)
                            .map(JsonChange::path)
                    : Adoption.superseded(target, live, context).stream();
            leaving.filter(path -> !editor.isKept(path)).forEach(path -> JsonTrees.prune(content, path, next));
        }
        if (!state.applied()) {
            Adoption.bookkeeping(target, live, context).forEach(path -> path.set(content, path.get(live)));
        }
        return content;
    }

    /** The kept fields as they would be under {@code target}. */
    public static ObjectState carryKeptFields(ObjectState state, Manifest target, PlanContext context) {
        KeptFieldMerge merge = new KeptFieldMerge(state, target, context);
        return new ObjectState(
                state.uid(), target, Manifest.of(merge.values), merge.editor.kept, List.of(), state.applied());
    }

    /** The body that creates an object, with the kept fields of the one that it replaces. */
    public static ObjectNode createBody(@Nullable ObjectState earlier, Manifest target, PlanContext context) {
        if (earlier == null) {
            return target.tree();
        }
        KeptFieldMerge merge = new KeptFieldMerge(earlier, target, context);
        ObjectNode body = target.tree();
        JsonTrees.inListOrder(inherited(merge), KeptField::path, merge.values)
                .forEach(kept -> JsonTrees.copy(merge.values, body, kept.path()));
        return body;
    }

    /** The server's answer to {@link #createBody}. */
    public static ObjectState afterCreate(
            @Nullable ObjectState earlier, Manifest target, ObjectNode live, PlanContext context) {
        // Fields that others own mean that somebody made the object a moment before the apply landed.
        boolean raced = live.path("metadata").path("managedFields").size() > 1;
        List<KeptField> kept = earlier != null
                ? inherited(new KeptFieldMerge(earlier, target, context))
                : raced ? Adoption.trustingManagedFields(target, live, context).kept() : List.of();
        return KeptFieldReview.of(
                new ObjectState(
                        ObjectMeta.uid(live), target, Manifest.of(ObjectContent.of(live)), kept, List.of(), true),
                context);
    }

    /**
     * Somebody has deleted the object and made another of its name. Against what was remembered of the first, the
     * second's differences are changes like any other.
     */
    public static ObjectState afterRecreation(ObjectState state, ObjectNode live) {
        return new ObjectState(
                ObjectMeta.uid(live), state.declared(), state.seen(), state.kept(), state.drift(), false);
    }

    /** The object is now read through another API version, in which its fields may have other names. */
    public static ObjectState afterVersionChange(ObjectState state, ObjectNode live) {
        JsonNode seen = state.seen().tree();
        Predicate<FieldPath> alike = path -> path.isSameIn(seen, live);
        return new ObjectState(
                state.uid(),
                state.declared(),
                Manifest.of(ObjectContent.of(live)),
                state.kept().stream().filter(kept -> alike.test(kept.path())).toList(),
                state.drift().stream().filter(drift -> alike.test(drift.path())).toList(),
                state.applied());
    }

    /** Whether anything is to be undone now. */
    public static boolean wantsUndo(ObjectState state, PlanContext context) {
        return !toUndo(state, context).isEmpty();
    }

    /** The drift to undo now. Under a hold, that is only a stray change of the hold's own annotation. */
    public static List<Drift> toUndo(ObjectState state, PlanContext context) {
        if (state.drift().isEmpty()
                || context.observing()
                || state.otherDeployer().isPresent()) {
            return List.of();
        }
        return state.isHeld(context)
                ? state.drift().stream().filter(ObjectHold::isAbout).toList()
                : state.drift();
    }

    /** The JSON patch that undoes some of the drift. It fails if a value that it touches has moved since {@code live}. */
    public static ArrayNode undoPatch(ObjectState state, List<Drift> which, ObjectNode live) {
        return JsonPatch.between(live, state.with(state.kept(), which).undone(live.deepCopy()));
    }

    /** The server's answer to {@link #undoPatch} or {@link #managedFieldsPatch}. */
    public static Resolved afterPatch(ObjectState state, ObjectNode live, PlanContext context) {
        Resolved settled = new ChangeClassifier(state, live, context, true).resolve(Json.ABSENT);
        Set<Drift> undone = new HashSet<>(state.drift());
        List<Drift> left = settled.state().drift().stream()
                .filter(drift -> !(undone.contains(drift) && drift.isDroppedFrom(live)))
                .toList();
        return reviewed(new Resolved(settled.state().with(settled.state().kept(), left), settled.findings()), context);
    }

    /** The JSON patch of managedFields that must precede an apply, if any must. */
    public static Optional<ArrayNode> managedFieldsPatch(ObjectState state, ObjectNode live, PlanContext context) {
        return ManagedFieldsPatch.before(state, live, context.managers());
    }

    /** A JSON patch whose dry run shows whether {@code target} would pass if no field were kept. */
    public static ArrayNode patchWithoutKeptFields(ObjectState state, Manifest target, ObjectNode live) {
        ObjectNode wanted = live.deepCopy();
        JsonNode next = target.tree();
        state.kept().stream()
                .filter(KeptFieldReview::mayCauseRejection)
                .forEach(kept -> Drift.toGit(kept.path(), kept.manager(), next).undo(wanted, next));
        Differ.diff(state.declared().tree(), next).forEach(change -> change.redo(wanted));
        return JsonPatch.between(live, wanted);
    }

    /**
     * Lets Git win once. Without a path that is only where Git has a value to win with: what an operator merely added,
     * such as a cloud resource's identifier, or a key that a person added to a Secret, is removed only when it is named.
     */
    public static ObjectState reclaim(ObjectState state, @Nullable FieldPath path) {
        JsonNode declared = state.declared().tree();
        JsonNode seen = state.seen().tree();
        StateEditor editor = new StateEditor(state, declared, seen);
        for (KeptField kept : state.kept()) {
            boolean safeguarded = kept.is(Reason.SAFEGUARD);
            if (safeguarded && Safeguard.isIrreversible(state.key(), kept.path(), declared, seen)) {
                continue;
            }
            boolean contested = kept.is(Reason.RIVAL)
                    || kept.conflict()
                    || (safeguarded && !state.key().isSecret())
                    || (kept.path().existsIn(declared) && !SpecialFields.isPlaceholder(declared, kept.path()));
            boolean named = path != null
                    && (path.covers(kept.path(), seen) || kept.path().covers(path, seen));
            if ((path == null ? contested : named) && !kept.path().equals(SpecialFields.FINALIZERS)) {
                editor.revertToGit(kept.path(), kept.manager());
            }
        }
        return state.with(editor.kept, editor.drift);
    }

    /**
     * Ways to apply {@code target} when the server refuses it only beside the kept fields. Each holds back Git's changes
     * in a wider circle around them.
     */
    public static List<ObjectState> fallbacks(ObjectState state, Manifest target) {
        JsonNode seen = state.seen().tree();
        // Deepest first, so that a held-back field is put down to its nearest cause.
        List<KeptField> causes = state.kept().stream()
                .filter(KeptFieldReview::mayCauseRejection)
                .sorted(Comparator.comparingInt(kept -> -kept.path().length()))
                .toList();
        PathList<JsonChange> changes =
                PathList.of(Differ.diff(state.declared().tree(), target.tree()), JsonChange::path);
        Set<ObjectState> retreats = new LinkedHashSet<>();
        int deepest =
                causes.stream().mapToInt(kept -> kept.path().length()).max().orElse(0);
        for (int depth = deepest - 1; depth >= 0; depth--) {
            StateEditor editor = new StateEditor(state, Json.ABSENT, seen);
            Set<FieldPath> circles = new HashSet<>();
            for (KeptField cause : causes) {
                FieldPath circle =
                        cause.path().prefix(Math.min(depth, cause.path().length()));
                if (!circles.add(circle)) {
                    continue;
                }
                changes.within(circle, seen).stream()
                        .filter(change -> !editor.isKept(change.path()))
                        .forEach(change -> editor.keep(new KeptField(
                                change.path(), cause.manager(), Reason.REFUSED, change.after(), true, false)));
            }
            retreats.add(state.with(editor.kept, editor.drift));
        }
        retreats.remove(state);
        return List.copyOf(retreats);
    }

    /** As Observe mode would judge, except that only history makes a conflict. */
    private static ObjectState estimate(ObjectState state, Manifest target, ObjectNode live, PlanContext context) {
        PlanContext observing = new PlanContext(
                context.managers(), context.rules(), context.autoscaler(), true, context.now(), context.holds());
        ObjectState adopted = adopt(state, target, live, observing);
        StateEditor carried = new KeptFieldMerge(state, target, context).editor;
        StateEditor editor = new StateEditor(adopted, target.tree(), live);
        adopted.kept().stream()
                .filter(kept -> kept.conflict() && !carried.isKept(kept.path()))
                .forEach(kept -> editor.revertToGit(kept.path(), kept.manager()));
        return adopted.with(editor.kept, editor.drift);
    }

    private static List<KeptField> inherited(KeptFieldMerge merge) {
        return merge.editor.kept.stream()
                .filter(kept -> !kept.is(Reason.RIVAL))
                // A volume or a claim passes on nothing that binds it, but it does stay retained, and as large.
                .filter(kept -> !SpecialFields.isTiedToInstance(merge.values, kept.path())
                        || (kept.is(Reason.SAFEGUARD)
                                && !ObjectKey.of(merge.values).isSecret()))
                .toList();
    }

    private static Resolved reviewedAfterOthers(Resolved settled, ObjectNode live, PlanContext context) {
        ObjectState state =
                context.observing() ? Adoption.afterDeployer(settled.state(), live, context) : settled.state();
        return reviewed(new Resolved(state, settled.findings()), context);
    }

    private static Resolved reviewed(Resolved settled, PlanContext context) {
        return new Resolved(KeptFieldReview.of(settled.state(), context), settled.findings());
    }
}

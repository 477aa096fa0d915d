package dev.roundtrip.controller.plan;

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
public final class Planner {
    private Planner() {}

    /** First sight of an object that Roundtrip has not written, or a new manifest for one that it only observes. */
    public static ObjectState adopt(@Nullable ObjectState earlier, Manifest target, ObjectNode live, Context context) {
        return Review.of(Adoption.of(earlier, target, live, context), context);
    }

    /**
     * Roundtrip wrote the object for the first time, and stopped before it could save that. If that write created the
     * object, whatever a person has added came later, and is undone like any change by hand.
     */
    public static ObjectState resume(Manifest target, ObjectNode live, Context context) {
        if (!new Ownership(live).isCreatedBySelf()) {
            return adopt(null, target, live, context);
        }
        ObjectState found = Adoption.withoutDoubt(target, live, context);
        Map<Boolean, List<Kept>> byHand = found.kept().stream()
                .collect(Collectors.partitioningBy(kept -> kept.reason() == Kept.Reason.FOUND
                        && context.managers().roleOf(kept.manager()) == Managers.Role.MANUAL
                        && Handling.of(target) != Handling.MERGE));
        List<Drift> drift = Stream.concat(
                        found.drift().stream(),
                        byHand.getOrDefault(true, List.of()).stream()
                                .map(kept -> new Drift(kept.path(), kept.manager(), Json.ABSENT)))
                .toList();
        return Review.of(Review.sparing(found.with(byHand.getOrDefault(false, List.of()), drift), context), context);
    }

    /** For a reader who may not see the checkpoint. It exists all the same, so nothing is in doubt for want of it. */
    public static ObjectState adoptUnseen(Manifest target, ObjectNode live, Context context) {
        return Review.of(Adoption.withoutDoubt(target, live, context), context);
    }

    /** Settles the kept fields that are in doubt by what a restored checkpoint says of the same values. */
    public static ObjectState recall(ObjectState state, ObjectState restored, Context context) {
        Carry carry = new Carry(restored, state.declared(), context);
        JsonNode values = state.expected();
        Ledger ledger = new Ledger(state, state.declared().tree(), values);
        Set<FieldPath> inDoubt =
                state.kept().stream().filter(Kept::isInDoubt).map(Kept::path).collect(Collectors.toSet());
        for (Kept kept : carry.ledger.kept) {
            FieldPath path = kept.path();
            if (inDoubt.contains(path) && Json.same(path.get(carry.values), path.get(values))) {
                ledger.forget(path);
                ledger.keep(kept);
            }
        }
        return Review.of(state.with(ledger.kept, ledger.drift), context);
    }

    /** Somebody else's write. It may take more to judge it; {@link #settle} then has the last word. */
    public static Observed observe(ObjectState state, ObjectNode live, Context context) {
        Observer observer = new Observer(state, live, context, false);
        if (observer.needsAutoscaler()) {
            return new Observed.NeedsAutoscaler(Fields.REPLICAS.get(live).asInt());
        }
        if (observer.needsDryRun()) {
            return new Observed.NeedsDryRun(apply(state, state.declared(), live, context));
        }
        return judged(observer.settle(Json.ABSENT), live, context);
    }

    /** @param dryRun the answer to {@link Observed.NeedsDryRun}, or {@link Json#ABSENT} if there is none */
    public static Observed.Settled settle(ObjectState state, ObjectNode live, JsonNode dryRun, Context context) {
        return judged(new Observer(state, live, context, false).settle(dryRun), live, context);
    }

    /** Takes account of what changed around an object: its rules, its autoscaler or the time. */
    public static ObjectState review(ObjectState state, Context context) {
        return Review.of(Review.sparing(state, context), context);
    }

    /** The body that applies {@code target} to an existing object. */
    public static ObjectNode apply(ObjectState state, Manifest target, ObjectNode live, Context context) {
        return ApplyBody.of(state, new Carry(state, target, context), live, context);
    }

    /** A JSON patch to the same effect as {@link #apply}, if there is one, for an object that others keep writing. */
    public static Optional<ArrayNode> applyByPatch(
            ObjectState state, Manifest target, ObjectNode live, Context context) {
        return ApplyPatch.of(state, target, live, context);
    }

    /** The server's answer to {@link #apply} or {@link #applyByPatch}. */
    public static Observed.Settled applied(ObjectState state, Manifest target, ObjectNode live, Context context) {
        List<Change> lost = Aftermath.removedByOthers(state, target, live);
        if (lost.isEmpty()) {
            return reviewed(Aftermath.of(state, target, live, context), context);
        }
        ObjectNode written = live.deepCopy();
        lost.forEach(change -> change.path().set(written, change.before()));
        Observed.Settled own = reviewed(Aftermath.of(state, target, written, context), context);
        return own.then(settle(own.state(), live, Json.ABSENT, context));
    }

    /**
     * The content that applying {@code target} would leave, once drift is undone too.
     *
     * @param dryRun the server's answer to {@link #apply}, or null to estimate without defaults and admission
     */
    public static ObjectNode foresee(
            ObjectState state, Manifest target, ObjectNode live, @Nullable ObjectNode dryRun, Context context) {
        ObjectState after = dryRun == null
                ? estimate(state, target, live, context)
                : applied(state, target, dryRun, context).state();
        ObjectNode content = after.isHeld(context) ? after.seen().tree() : after.expected();
        JsonNode next = Content.of(target.tree());
        Ledger ledger = new Ledger(after, next, content);
        if (dryRun == null) {
            // An estimate knows of no removal.
            Stream<FieldPath> leaving = state.applied()
                    ? Differ.diff(Content.of(state.declared().tree()), next, Json.ABSENT).stream()
                            .filter(Change::isRemoval)
                            .map(Change::path)
                    : Adoption.superseded(target, live, context).stream();
            leaving.filter(path -> !ledger.isKept(path)).forEach(path -> Trees.prune(content, path, next));
        }
        if (!state.applied()) {
            Adoption.bookkeeping(target, live, context).forEach(path -> path.set(content, path.get(live)));
        }
        return content;
    }

    /** The kept fields as they would be under {@code target}. */
    public static ObjectState carry(ObjectState state, Manifest target, Context context) {
        Carry carry = new Carry(state, target, context);
        return new ObjectState(
                state.uid(), target, Manifest.of(carry.values), carry.ledger.kept, List.of(), state.applied());
    }

    /** The body that creates an object, with the kept fields of the one that it replaces. */
    public static ObjectNode create(@Nullable ObjectState earlier, Manifest target, Context context) {
        if (earlier == null) {
            return target.tree();
        }
        Carry carry = new Carry(earlier, target, context);
        ObjectNode body = target.tree();
        Trees.inListOrder(inherited(carry), Kept::path, carry.values)
                .forEach(kept -> Trees.copy(carry.values, body, kept.path()));
        return body;
    }

    /** The server's answer to {@link #create}. */
    public static ObjectState created(
            @Nullable ObjectState earlier, Manifest target, ObjectNode live, Context context) {
        // Fields that others own mean that somebody made the object a moment before the apply landed.
        boolean raced = live.path("metadata").path("managedFields").size() > 1;
        List<Kept> kept = earlier != null
                ? inherited(new Carry(earlier, target, context))
                : raced ? Adoption.withoutDoubt(target, live, context).kept() : List.of();
        return Review.of(
                new ObjectState(
                        Json.text(live, "metadata", "uid"),
                        target,
                        Manifest.of(Content.of(live)),
                        kept,
                        List.of(),
                        true),
                context);
    }

    /**
     * Somebody has deleted the object and made another of its name. Against what was remembered of the first, the
     * second's differences are changes like any other.
     */
    public static ObjectState succeed(ObjectState state, ObjectNode live) {
        return new ObjectState(
                Json.text(live, "metadata", "uid"), state.declared(), state.seen(), state.kept(), state.drift(), false);
    }

    /** The object is now read through another API version, in which its fields may have other names. */
    public static ObjectState rebase(ObjectState state, ObjectNode live) {
        JsonNode seen = state.seen().tree();
        Predicate<FieldPath> alike = path -> Json.same(path.get(seen), path.get(live));
        return new ObjectState(
                state.uid(),
                state.declared(),
                Manifest.of(Content.of(live)),
                state.kept().stream().filter(kept -> alike.test(kept.path())).toList(),
                state.drift().stream().filter(drift -> alike.test(drift.path())).toList(),
                state.applied());
    }

    /** Whether anything is to be undone now. */
    public static boolean wantsUndo(ObjectState state, Context context) {
        return !toUndo(state, context).isEmpty();
    }

    /** The drift to undo now. Under a hold, that is only a stray change of the hold's own annotation. */
    public static List<Drift> toUndo(ObjectState state, Context context) {
        if (state.drift().isEmpty() || context.observing() || state.rival().isPresent()) {
            return List.of();
        }
        return state.isHeld(context)
                ? state.drift().stream().filter(Hold::isAbout).toList()
                : state.drift();
    }

    /** The JSON patch that undoes some of the drift. It fails if a value that it touches has moved since {@code live}. */
    public static ArrayNode undo(ObjectState state, List<Drift> which, ObjectNode live) {
        return JsonPatch.between(live, state.with(state.kept(), which).undone(live.deepCopy()));
    }

    /** The server's answer to {@link #undo} or {@link #handover}. */
    public static Observed.Settled patched(ObjectState state, ObjectNode live, Context context) {
        Observed.Settled settled = new Observer(state, live, context, true).settle(Json.ABSENT);
        Set<Drift> undone = new HashSet<>(state.drift());
        List<Drift> left = settled.state().drift().stream()
                .filter(drift -> !(undone.contains(drift) && drift.isDroppedFrom(live)))
                .toList();
        return reviewed(
                new Observed.Settled(settled.state().with(settled.state().kept(), left), settled.findings()), context);
    }

    /** The JSON patch of managedFields that must precede an apply, if any must. */
    public static Optional<ArrayNode> handover(ObjectState state, ObjectNode live, Context context) {
        return Handover.before(state, live, context.managers());
    }

    /** A JSON patch whose dry run shows whether {@code target} would pass if no field were kept. */
    public static ArrayNode withoutKept(ObjectState state, Manifest target, ObjectNode live) {
        ObjectNode wanted = live.deepCopy();
        JsonNode next = target.tree();
        state.kept().stream()
                .filter(Review::canBeRefusedBeside)
                .forEach(kept -> Drift.toGit(kept.path(), kept.manager(), next).undo(wanted, next));
        Differ.diff(state.declared().tree(), next, Json.ABSENT).forEach(change -> change.redo(wanted));
        return JsonPatch.between(live, wanted);
    }

    /**
     * Lets Git win once. Without a path that is only where Git has a value to win with: what an operator merely added,
     * such as a cloud resource's identifier, or a key that a person added to a Secret, is removed only when it is named.
     */
    public static ObjectState reclaim(ObjectState state, @Nullable FieldPath path) {
        JsonNode declared = state.declared().tree();
        JsonNode seen = state.seen().tree();
        Ledger ledger = new Ledger(state, declared, seen);
        for (Kept kept : state.kept()) {
            boolean safeguarded = kept.reason() == Kept.Reason.SAFEGUARD;
            if (safeguarded && Safeguard.isIrreversible(state.key(), kept.path(), declared, seen)) {
                continue;
            }
            boolean contested = kept.reason() == Kept.Reason.RIVAL
                    || kept.conflict()
                    || (safeguarded && !state.key().isSecret())
                    || (!kept.path().get(declared).isMissingNode() && !Fields.isPlaceholder(declared, kept.path()));
            boolean named = path != null
                    && (path.covers(kept.path(), seen) || kept.path().covers(path, seen));
            if ((path == null ? contested : named) && !kept.path().equals(Fields.FINALIZERS)) {
                ledger.giveBack(kept.path(), kept.manager());
            }
        }
        return state.with(ledger.kept, ledger.drift);
    }

    /**
     * Ways to apply {@code target} when the server refuses it only beside the kept fields. Each holds back Git's changes
     * in a wider circle around them.
     */
    public static List<ObjectState> retreats(ObjectState state, Manifest target) {
        JsonNode seen = state.seen().tree();
        // Deepest first, so that a held-back field is put down to its nearest cause.
        List<Kept> causes = state.kept().stream()
                .filter(Review::canBeRefusedBeside)
                .sorted(Comparator.comparingInt(kept -> -kept.path().length()))
                .toList();
        PathList<Change> changes =
                PathList.of(Differ.diff(state.declared().tree(), target.tree(), Json.ABSENT), Change::path);
        Set<ObjectState> retreats = new LinkedHashSet<>();
        int deepest =
                causes.stream().mapToInt(kept -> kept.path().length()).max().orElse(0);
        for (int depth = deepest - 1; depth >= 0; depth--) {
            Ledger ledger = new Ledger(state, Json.ABSENT, seen);
            Set<FieldPath> circles = new HashSet<>();
            for (Kept cause : causes) {
                FieldPath circle =
                        cause.path().prefix(Math.min(depth, cause.path().length()));
                if (!circles.add(circle)) {
                    continue;
                }
                changes.within(circle, seen).stream()
                        .filter(change -> !ledger.isKept(change.path()))
                        .forEach(change -> ledger.keep(new Kept(
                                change.path(), cause.manager(), Kept.Reason.REFUSED, change.after(), true, false)));
            }
            retreats.add(state.with(ledger.kept, ledger.drift));
        }
        retreats.remove(state);
        return List.copyOf(retreats);
    }

    /** As Observe mode would judge, except that only history makes a conflict. */
    private static ObjectState estimate(ObjectState state, Manifest target, ObjectNode live, Context context) {
        Context observing = new Context(
                context.managers(), context.rules(), context.autoscaler(), true, context.now(), context.holds());
        ObjectState adopted = adopt(state, target, live, observing);
        Ledger carried = new Carry(state, target, context).ledger;
        Ledger ledger = new Ledger(adopted, target.tree(), live);
        adopted.kept().stream()
                .filter(kept -> kept.conflict() && !carried.isKept(kept.path()))
                .forEach(kept -> ledger.giveBack(kept.path(), kept.manager()));
        return adopted.with(ledger.kept, ledger.drift);
    }

    private static List<Kept> inherited(Carry carry) {
        return carry.ledger.kept.stream()
                .filter(kept -> kept.reason() != Kept.Reason.RIVAL)
                // A volume or a claim passes on nothing that binds it, but it does stay retained, and as large.
                .filter(kept -> !Fields.isTiedToInstance(carry.values, kept.path())
                        || (kept.reason() == Kept.Reason.SAFEGUARD
                                && !ObjectKey.of(carry.values).isSecret()))
                .toList();
    }

    private static Observed.Settled judged(Observed.Settled settled, ObjectNode live, Context context) {
        ObjectState state =
                context.observing() ? Adoption.afterDeployer(settled.state(), live, context) : settled.state();
        return reviewed(new Observed.Settled(state, settled.findings()), context);
    }

    private static Observed.Settled reviewed(Observed.Settled settled, Context context) {
        return new Observed.Settled(Review.of(settled.state(), context), settled.findings());
    }
}

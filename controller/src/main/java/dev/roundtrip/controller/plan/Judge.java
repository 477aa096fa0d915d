package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.plan.Finding.Source;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The ownership table: from one change and its author to what becomes of it. */
final class Judge {
    sealed interface Verdict {}

    /** The new value stands, and is nobody's to keep. */
    record Accept(String author, Source source) implements Verdict {}

    record Keep(Owner owner, Source source, Kept.Reason reason) implements Verdict {}

    record Undo(String author, Source source) implements Verdict {}

    /** An operator has let go of a field, so Git decides again. */
    record GiveBack() implements Verdict {}

    private final PathList<Kept> keptFields;
    private final PathList<Drift> drifted;
    private final IdentityHashMap<Drift, Boolean> over = new IdentityHashMap<>();
    private final Context context;
    private final ObjectKey key;
    private final JsonNode declared;
    private final JsonNode before;
    private final JsonNode after;
    private final Ownership ownership;
    private final boolean ownWrite;

    Judge(ObjectState state, Context context, JsonNode declared, JsonNode before, JsonNode live, boolean ownWrite) {
        this.keptFields = PathList.of(state.kept(), Kept::path);
        this.drifted = PathList.of(state.drift(), Drift::path);
        this.context = context;
        this.key = state.key();
        this.declared = declared;
        this.before = before;
        this.after = live;
        this.ownership = new Ownership(live);
        this.ownWrite = ownWrite;
    }

    /** @param dryRun the server's answer to applying Git's manifest, or {@link Json#ABSENT} */
    Verdict judge(Change change, JsonNode dryRun) {
        List<Owner> authors = authorsOf(change);
        if (ownWrite && isOwnDoing(change, authors)) {
            return new Accept(Managers.SELF, Source.SELF);
        }
        Owner author = foremost(authors);
        Verdict verdict = switch (context.managers().roleOf(author.manager())) {
            case OPERATOR -> byOperator(change, author);
            case MANUAL -> byHand(change, author);
            case DEPLOYER ->
                context.observing()
                        ? new Accept(author.manager(), Source.DEPLOYER)
                        : new Keep(author, Source.DEPLOYER, Kept.Reason.RIVAL);
            case SELF, NOBODY -> byNobody(change, authors, dryRun);
        };
        return Fields.isExempt(key, change.path()) ? exempt(change, verdict, author) : overruled(change, verdict);
    }

    /**
     * Whoever created an object, or applied an empty block, goes on owning that place when Roundtrip's write empties it or
     * makes the server set its default anew.
     */
    private boolean isOwnDoing(Change change, List<Owner> authors) {
        if (authors.stream().anyMatch(Owner::isSelf)) {
            return true;
        }
        if (authors.isEmpty() || isScaling(change)) {
            return !isScaling(change);
        }
        FieldPath path = change.path();
        return !isDeclared(path)
                && context.managers().roleOf(foremost(authors).manager()) != Managers.Role.OPERATOR
                && (change.isRemoval() ? keptAt(path).isEmpty() : Defaults.isDefault(after, path, change.after()));
    }

    /** Whether only a dry run can tell this change from admission's work. */
    boolean isDoubtful(Change change) {
        return !context.observing()
                && !change.reorder()
                && isAuthorless(change)
                && isDeclared(change.path())
                && keptAt(change.path()).isEmpty()
                && !change.path().equals(Fields.REPLICAS)
                && !Fields.isExempt(key, change.path())
                && !drifted.covers(change.path(), before, after);
    }

    /** Whether the HPA may yet claim this change. */
    boolean awaitsAutoscaler(Change change) {
        Autoscaler autoscaler = context.autoscalerOf(change.path());
        int replicas = change.after().asInt(0);
        return autoscaler != null
                && replicas > 0
                && replicas != autoscaler.desiredReplicas()
                && ownership.authors(change).isEmpty();
    }

    private Verdict byOperator(Change change, Owner author) {
        Autoscaler autoscaler = context.autoscalerOf(change.path());
        if (autoscaler == null) {
            return new Keep(author, Source.OPERATOR, Kept.Reason.OPERATOR);
        }
        boolean hpa = author.manager().equals(Autoscaler.MANAGER);
        return new Keep(hpa ? new Owner(autoscaler.name(), false) : author, Source.OPERATOR, Kept.Reason.AUTOSCALER);
    }

    private Verdict byHand(Change change, Owner author) {
        if (context.autoscalerOf(change.path()) != null && change.after().asInt(0) > 0) {
            return new Keep(author, Source.MANUAL, Kept.Reason.AUTOSCALER);
        }
        if (Fields.isSecretValue(key, change.path()) && Fields.isPlaceholder(declared, change.path())) {
            return new Keep(author, Source.MANUAL, Kept.Reason.EXEMPT);
        }
        if (context.managers().mayBeHook(author.manager()) && Fields.isLeftToHooks(key, declared, change.path())) {
            return new Keep(author, Source.OPERATOR, Kept.Reason.FOUND);
        }
        if (change.isAddition() && !isDeclared(change.path()) && Handling.of(declared) == Handling.MERGE) {
            return new Keep(author, Source.MANUAL, Kept.Reason.FOUND);
        }
        return new Undo(author.manager(), Source.MANUAL);
    }

    private Verdict byNobody(Change change, List<Owner> authors, JsonNode dryRun) {
        FieldPath path = change.path();
        Autoscaler autoscaler = context.autoscalerOf(path);
        if (autoscaler != null && authors.isEmpty()) {
            return byUnknownScaler(change, autoscaler);
        }
        if (authors.stream().anyMatch(Owner::isSelf) && restores(change)) {
            return new Accept(Managers.SELF, Source.SELF);
        }
        Optional<Kept> kept = keptAt(path);
        if (authors.isEmpty() && kept.isPresent() && kept.get().reason() == Kept.Reason.OPERATOR && !change.reorder()) {
            // Only an undo can tell a zero that is lost from one that is not stored, and Observe mode makes none.
            boolean asGood = context.observing() && Values.satisfies(path, path.get(declared), change.after());
            return isDeclared(path) && !asGood ? new GiveBack() : new Accept(Managers.UNKNOWN, Source.OPERATOR);
        }
        if (change.reorder() ? ListIdentity.reordered(path.get(declared), change.after()) : isDeclared(path)) {
            return isRewrite(change, authors, dryRun)
                    ? new Accept(Managers.UNKNOWN, Source.OPERATOR)
                    : new Undo(Managers.UNKNOWN, Source.MANUAL);
        }
        if (!change.isRemoval() && !change.reorder() && (path.equals(Fields.REPLICAS) || !ownership.isTracked())) {
            return new Keep(Owner.NOBODY, Source.OPERATOR, Kept.Reason.FOUND);
        }
        return new Accept(Managers.UNKNOWN, change.isAddition() ? Source.SERVER : Source.OPERATOR);
    }

    /** Zero is never the HPA's own doing, although it reports zero once that has switched it off. */
    private static Verdict byUnknownScaler(Change change, Autoscaler autoscaler) {
        int replicas = change.after().asInt(0);
        if (replicas == 0 && !autoscaler.scalesToZero()) {
            return new Undo(Managers.UNKNOWN, Source.MANUAL);
        }
        boolean claimed = replicas > 0 && replicas == autoscaler.desiredReplicas();
        return new Keep(
                claimed ? new Owner(autoscaler.name(), false) : Owner.NOBODY, Source.OPERATOR, Kept.Reason.AUTOSCALER);
    }

    /** Admission runs after ownership is settled, so without a dry run an unmoved owner is the best sign of it. */
    private boolean isRewrite(Change change, List<Owner> authors, JsonNode dryRun) {
        if (dryRun.isMissingNode() || !isDoubtful(change)) {
            return !authors.isEmpty() && authors.stream().allMatch(Owner::applies);
        }
        return Json.same(change.path().get(dryRun), change.after());
    }

    private Verdict exempt(Change change, Verdict verdict, Owner author) {
        boolean operators = verdict instanceof Keep keep && keep.reason() == Kept.Reason.OPERATOR;
        if (operators && !change.path().equals(Fields.FINALIZERS)) {
            return verdict;
        }
        Source source =
                context.managers().roleOf(author.manager()) == Managers.Role.MANUAL ? Source.MANUAL : Source.OPERATOR;
        return new Keep(author.isSelf() ? Owner.NOBODY : author, source, Kept.Reason.EXEMPT);
    }

    private Verdict overruled(Change change, Verdict verdict) {
        if (verdict instanceof Keep keep
                && context.policy(key, change.path(), keep.owner().manager(), before, after) == Rule.Policy.REVERT) {
            return new Undo(keep.owner().manager(), keep.source());
        }
        String author = verdict instanceof Undo undo ? undo.author() : Managers.UNKNOWN;
        if ((verdict instanceof Undo || verdict instanceof GiveBack)
                && context.rule(key, change.path(), author, before, after)
                        .filter(Rule::keepsManualEdits)
                        .isPresent()) {
            return new Keep(new Owner(author, false), Source.MANUAL, Kept.Reason.RULE);
        }
        return verdict;
    }

    /**
     * Whoever changes a value takes it from its other owners. So a person who still shares it with Roundtrip has only
     * applied Git's manifest at some time, and the change is admission's.
     */
    private List<Owner> authorsOf(Change change) {
        List<Owner> authors = ownership.authors(change);
        boolean unmoved = authors.size() > 1
                && authors.contains(new Owner(Managers.SELF, true))
                && change.before().isValueNode()
                && change.after().isValueNode()
                && !Fields.isSecretValue(key, change.path())
                && ownership.atomicAround(change.path()).isEmpty();
        return unmoved
                ? authors.stream()
                        .filter(owner -> context.managers().roleOf(owner.manager()) != Managers.Role.MANUAL)
                        .toList()
                : authors;
    }

    /** Of several who share a value, the one whose write it would be worst to undo. */
    private Owner foremost(List<Owner> authors) {
        return authors.stream()
                .max(Comparator.comparing(owner -> context.managers().roleOf(owner.manager())))
                .orElse(Owner.NOBODY);
    }

    private boolean isAuthorless(Change change) {
        Managers.Role role =
                context.managers().roleOf(foremost(authorsOf(change)).manager());
        return role == Managers.Role.SELF || role == Managers.Role.NOBODY;
    }

    private boolean isScaling(Change change) {
        return context.autoscalerOf(change.path()) != null;
    }

    private boolean restores(Change change) {
        return drifted.covering(change.path(), before, after).stream()
                .anyMatch(drift -> over.computeIfAbsent(drift, _ -> drift.isOver(after)));
    }

    private boolean isDeclared(FieldPath path) {
        JsonNode value = path.get(declared);
        return !value.isMissingNode() && !value.isNull();
    }

    private Optional<Kept> keptAt(FieldPath path) {
        return keptFields.covering(path, before, after).stream().findFirst();
    }
}

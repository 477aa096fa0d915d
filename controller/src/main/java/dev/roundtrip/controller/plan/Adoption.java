package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sizes up an object against a manifest that Roundtrip has not applied to it, with no history and no dry run to go by.
 * Observe mode lives on this; in Apply mode it precedes the first write.
 */
final class Adoption {
    private final Context context;
    private final ObjectKey key;
    private final ObjectNode declared;
    private final ObjectNode content;
    private final Ownership ownership;
    private final Ledger ledger;
    private final Doubt doubt;
    private final Leftovers leftovers;
    private final boolean counting;
    private final @Nullable ObjectState earlier;
    private final JsonNode seenEarlier;
    private final boolean doubting;
    private final boolean held;

    private Adoption(
            @Nullable ObjectState earlier, ObjectState start, ObjectNode live, Context context, boolean doubting) {
        this.earlier = earlier;
        this.seenEarlier = earlier == null ? Json.ABSENT : earlier.seen().tree();
        this.doubting = doubting;
        this.context = context;
        this.held = start.isHeld(context);
        this.key = start.key();
        this.declared = Content.of(start.declared().tree());
        this.content = start.seen().tree();
        this.ownership = new Ownership(live);
        this.doubt = new Doubt(live, ownership);
        this.leftovers = new Leftovers(declared, live, ownership, context.managers());
        this.counting = context.observing() && Handling.of(start).updates();
        this.ledger = new Ledger(start, declared, content, declared);
    }

    /** @param earlier what was remembered of the same object under another manifest or mode */
    static ObjectState of(@Nullable ObjectState earlier, Manifest target, ObjectNode live, Context context) {
        return of(earlier, target, live, context, true);
    }

    /** For an object whose checkpoint has not been lost. */
    static ObjectState withoutDoubt(Manifest target, ObjectNode live, Context context) {
        return of(null, target, live, context, false);
    }

    private static ObjectState of(
            @Nullable ObjectState earlier, Manifest target, ObjectNode live, Context context, boolean doubting) {
        List<Kept> kept = List.of();
        List<Drift> drift = List.of();
        if (earlier != null) {
            Carry carry = new Carry(earlier, target, context);
            kept = carry.ledger.kept;
            // What Git declares is judged afresh. Only history can tell that a field was added by hand.
            drift = earlier.drift().stream()
                    .filter(each -> each.path().get(carry.next).isMissingNode()
                            && each.path().get(carry.previous).isMissingNode())
                    .toList();
            if (earlier.isRestored()) {
                // The object may be newer than the checkpoint, which then says nothing of the fields that have moved
                // on.
                JsonNode seen = earlier.seen().tree();
                kept = kept.stream()
                        .filter(each -> !each.path().get(live).isMissingNode()
                                || each.path().get(seen).isMissingNode())
                        .toList();
                drift = earlier.drift().stream()
                        .filter(each ->
                                Json.same(each.path().get(seen), each.path().get(live)))
                        .toList();
            }
        }
        ObjectState start = new ObjectState(
                Json.text(live, "metadata", "uid"), target, Manifest.of(Content.of(live)), kept, drift, false);
        if (earlier == null || earlier.isRestored()) {
            start = Hold.found(start, live, context);
        }
        Adoption adoption = new Adoption(earlier, start, live, context, doubting);
        List<Change> changes = Differ.diff(adoption.declared, adoption.content, Json.ABSENT);
        changes.forEach(adoption::consider);
        changes.forEach(adoption::countZero);
        return start.with(adoption.ledger.kept, adoption.ledger.drift);
    }

    /**
     * In Observe mode, judges afresh all that the app's own deployer has written. Its values are drift exactly while
     * adopting the object would change them.
     */
    static ObjectState afterDeployer(ObjectState state, ObjectNode live, Context context) {
        Ownership ownership = new Ownership(live);
        Predicate<FieldPath> deployed =
                path -> ownership.owners(path).stream().anyMatch(context.managers()::isDeclarer);
        Ledger known = new Ledger(state, Json.ABSENT, live);
        List<Drift> byOthers = state.drift().stream()
                .filter(drift -> known.isKept(drift.path()) || !deployed.test(drift.path()))
                .toList();
        Adoption adoption = new Adoption(null, state.with(state.kept(), byOthers), live, context, false);
        List<Change> changes = Differ.diff(adoption.declared, adoption.content, Json.ABSENT);
        changes.stream().filter(change -> deployed.test(change.path())).forEach(adoption::consider);
        changes.forEach(adoption::countZero);
        return state.with(adoption.ledger.kept, adoption.ledger.drift);
    }

    /** What an earlier deployer declared and Git does not, which the first apply removes. */
    static List<FieldPath> superseded(Manifest target, ObjectNode live, Context context) {
        return leftovers(target, live, context, Leftovers::isDifference);
    }

    /** The earlier deployer's tracking labels and annotations. They go too, but that is no difference. */
    static List<FieldPath> bookkeeping(Manifest target, ObjectNode live, Context context) {
        return leftovers(target, live, context, Leftovers::isBookkeeping);
    }

    private static List<FieldPath> leftovers(
            Manifest target, ObjectNode live, Context context, BiPredicate<Leftovers, Change> which) {
        Leftovers leftovers = new Leftovers(target.tree(), live, new Ownership(live), context.managers());
        return Differ.diff(target.tree(), Content.of(live), Json.ABSENT).stream()
                .filter(change -> which.test(leftovers, change))
                .map(Change::path)
                .toList();
    }

    private void consider(Change change) {
        FieldPath path = change.path();
        if (isKnown(path) || path.equals(FieldPath.of("apiVersion")) || isJudged(change)) {
            return;
        }
        List<Owner> owners = change.isRemoval() || change.reorder() || Fields.isSecretValue(key, path)
                ? ownership.authors(change)
                : ownership.owners(path);
        Owner owner = owners.stream()
                .max(Comparator.comparing(each -> context.managers().roleOf(each.manager())))
                .orElse(Owner.NOBODY);
        if (change.reorder()) {
            // Only an atomic list's order has an author. It may matter, as that of routes does.
            if (!owners.isEmpty() && (isInDoubt(change, owner) || (isOperator(owner) && hasNoHistory(change)))) {
                differing(change, owner);
            } else if (counting) {
                ownership.owners(path).stream()
                        .filter(context.managers()::isDeclarer)
                        .findFirst()
                        .ifPresent(by -> ledger.add(new Drift(path, by.manager(), change.before(), -1, true)));
            }
        } else if (change.isAddition() || change.before().isNull()) {
            undeclared(change, owner, owners);
        } else if (!Values.satisfies(path, change.before(), change.after())) {
            if (!isLeftToServer(change, owner)) {
                differing(change, owner);
            }
        } else if (holdsMoreInList(change, owner)) {
            keep(path, isOperator(owner) ? owner : Owner.NOBODY, Kept.Reason.FOUND, change.before());
        }
    }

    /** Where Git has a null, a zero or an empty value, Apply stores that if it can, and removes what a deployer put there. */
    private void countZero(Change change) {
        FieldPath path = change.path();
        JsonNode git = change.before();
        if (!counting || change.isAddition() || !Values.isZero(git) || isKnown(path)) {
            return;
        }
        JsonNode stored = git.isContainer() ? Json.ABSENT : Defaults.storedForZero(key, path, git);
        if (change.isRemoval() && !stored.isMissingNode()) {
            ledger.add(new Drift(path, Managers.UNKNOWN, stored));
        } else if (!change.isRemoval() && !Json.same(stored, change.after())) {
            for (Change each : Differ.additions(path, change.after())) {
                FieldPath place = each.path();
                if (!isKnown(place) && !Fields.isSecretValue(key, place) && leftovers.isDifference(each)) {
                    ledger.add(new Drift(
                            place,
                            ownership.owners(place).getFirst().manager(),
                            git.isNull() ? Json.ABSENT : place.get(declared)));
                }
            }
        }
    }

    private boolean isLeftToServer(Change change, Owner owner) {
        return context.managers().isDeclarer(owner)
                && Values.isZero(change.before())
                && Defaults.isAllocated(key, change.path(), change.after());
    }

    private boolean isKnown(FieldPath path) {
        return ledger.isKept(path) || ledger.drift.covers(path, content);
    }

    /** After a restore, managedFields may name only the tool that made the copy, but the checkpoint knows the value. */
    private boolean isJudged(Change change) {
        return earlier != null && (earlier.isRestored() || doubt.isCopy()) && !context.observing() && wasSeen(change);
    }

    /** Whether nothing that is remembered tells how the object came by this value. */
    private boolean hasNoHistory(Change change) {
        return earlier == null || (earlier.isRestored() && !wasSeen(change));
    }

    private boolean wasSeen(Change change) {
        return Json.same(change.path().get(seenEarlier), change.after());
    }

    private boolean isInDoubt(Change change, Owner owner) {
        // A restored checkpoint's chart output may hold a password that has since been generated anew.
        boolean newerSecret = earlier != null && owner.isSelf() && Fields.isSecretValue(key, change.path());
        return doubting
                && hasNoHistory(change)
                && context.managers().roleOf(owner.manager()) != Managers.Role.DEPLOYER
                && (newerSecret || doubt.covers(change.path()));
    }

    private boolean isOperator(Owner owner) {
        return context.managers().roleOf(owner.manager()) == Managers.Role.OPERATOR;
    }

    /** Items that cannot be told apart are compared as one list, in which an added field would pass for a default. */
    private boolean holdsMoreInList(Change change, Owner owner) {
        return change.after().isArray()
                && CloudKinds.isCustom(key)
                && !Values.equivalent(change.path(), change.before(), change.after())
                && (isInDoubt(change, owner) || (isOperator(owner) && hasNoHistory(change)));
    }

    /** What the manifests of an earlier deployer said was no change by hand, and Git succeeds those. */
    private boolean isSafeguarded(Change change, Owner owner) {
        Managers.Role role = context.managers().roleOf(owner.manager());
        boolean byHand = (role == Managers.Role.MANUAL || role == Managers.Role.NOBODY)
                && (doubt.wasManaged() || !context.managers().isDeclarer(owner));
        return Safeguard.of(key, change.path(), declared, content)
                .filter(safeguard -> safeguard != Safeguard.WIDER_SCHEMA || doubt.wasManaged())
                .filter(safeguard -> safeguard == Safeguard.LARGER_CLAIM || (byHand && hasNoHistory(change)))
                .isPresent();
    }

    private void undeclared(Change change, Owner owner, List<Owner> owners) {
        FieldPath path = change.path();
        Managers.Role role = context.managers().roleOf(owner.manager());
        boolean precious = path.equals(Fields.REPLICAS)
                || (Fields.isSecretValue(key, path) && role != Managers.Role.SELF)
                || Fields.isExempt(key, path);
        boolean replaced = owners.stream()
                .allMatch(each -> each.isSelf() || context.managers().isDeclarer(each));
        boolean inGitsValue = ownership
                .atomicAround(path)
                .filter(atomic -> !atomic.get(declared).isMissingNode())
                .isPresent();
        if (change.isRemoval() || Defaults.isDefault(content, path, change.after())) {
            return;
        }
        if (role == Managers.Role.OPERATOR) {
            keep(path, owner, Kept.Reason.OPERATOR, Json.ABSENT);
        } else if (doubt.wasManaged()
                && !doubt.isCopy()
                && role == Managers.Role.MANUAL
                && isSafeguarded(change, owner)) {
            keep(path, owner, Kept.Reason.SAFEGUARD, Json.ABSENT);
        } else if (!precious && (inGitsValue || doubt.isCopy()) && !owners.isEmpty() && isInDoubt(change, owner)) {
            keep(path, Owner.NOBODY, Kept.Reason.FOUND, Json.ABSENT);
        } else if (precious || (owners.isEmpty() ? !ownership.isTracked() : !replaced && !inGitsValue)) {
            keep(path, owner, Kept.Reason.FOUND, Json.ABSENT);
        } else if (counting && leftovers.isDifference(change)) {
            ledger.add(Drift.toGit(path, owner.manager(), declared));
        }
    }

    private void differing(Change change, Owner owner) {
        FieldPath path = change.path();
        Managers.Role role = context.managers().roleOf(owner.manager());
        Autoscaler autoscaler = context.autoscalerOf(path);
        boolean placeholder = Fields.isPlaceholder(declared, path) && !change.isRemoval();
        if (autoscaler != null && (change.after().asInt(0) > 0 || autoscaler.scalesToZero())) {
            keep(path, new Owner(autoscaler.name(), false), Kept.Reason.AUTOSCALER, change.before());
        } else if (Fields.isExempt(key, path) || (placeholder && Fields.isSecretValue(key, path))) {
            keep(path, owner, Kept.Reason.EXEMPT, change.before());
        } else if (role == Managers.Role.OPERATOR && placeholder) {
            keep(path, owner, Kept.Reason.OPERATOR, change.before());
        } else if (role == Managers.Role.OPERATOR) {
            // Git never agreed to this value, so the conflict stands until Git comes to say the same.
            ledger.keep(new Kept(path, owner.manager(), Kept.Reason.OPERATOR, change.after(), true, owner.applies()));
        } else if (context.policy(key, path, owner.manager(), content) == Rule.Policy.KEEP) {
            keep(path, owner, Kept.Reason.RULE, change.before());
        } else if (isInDoubt(change, owner) && placeholder) {
            keep(path, Owner.NOBODY, Kept.Reason.OPERATOR, change.before());
        } else if (isInDoubt(change, owner)) {
            ledger.keep(new Kept(path, Managers.UNKNOWN, Kept.Reason.OPERATOR, change.after(), true, false));
        } else if (isSafeguarded(change, owner)) {
            keep(path, owner.isSelf() ? Owner.NOBODY : owner, Kept.Reason.SAFEGUARD, change.before());
        } else if (!placeholder
                && (role == Managers.Role.DEPLOYER
                        ? counting
                        : context.observing() || (role != Managers.Role.SELF && held))) {
            ledger.add(Drift.toGit(path, owner.manager(), declared));
        }
    }

    private void keep(FieldPath path, Owner owner, Kept.Reason reason, JsonNode git) {
        boolean exempt = path.equals(Fields.FINALIZERS) || (reason == Kept.Reason.FOUND && Fields.isExempt(key, path));
        boolean applies = owner.applies() && reason == Kept.Reason.OPERATOR;
        ledger.keep(new Kept(path, owner.manager(), exempt ? Kept.Reason.EXEMPT : reason, git, false, applies));
    }
}

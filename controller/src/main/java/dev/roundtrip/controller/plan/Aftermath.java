package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What is remembered once a manifest has been applied. */
final class Aftermath {
    private Aftermath() {}

    static Observed.Settled of(ObjectState state, Manifest target, ObjectNode live, Context context) {
        Carry carry = new Carry(state, target, context);
        ObjectNode seen = state.seen().tree();
        boolean held = state.isHeld(context);
        // Adoption settles all that an earlier deployer wrote. What it leaves, the server or admission put there.
        List<Drift> drift = state.drift().stream()
                .filter(each ->
                        state.applied() || held || !context.managers().isDeclarer(new Owner(each.manager(), false)))
                .flatMap(each -> carried(each, carry, seen, held).stream())
                .toList();
        ObjectState carried = new ObjectState(state.uid(), target, state.seen(), carry.ledger.kept, drift, true);
        Observed.Settled settled = new Observer(carried, live, context, true).settle(Json.ABSENT);

        Ledger ledger = new Ledger(settled.state(), carry.next, live, carry.previous);
        for (Kept lapsed : carry.lapsed) {
            if (!lapsed.path().get(live).isMissingNode()) {
                ledger.giveBack(lapsed.path(), lapsed.manager());
            }
        }
        Ownership ownership = new Ownership(live);
        for (Change change : Differ.diff(Content.of(carry.previous), Content.of(carry.next), Json.ABSENT)) {
            if (change.isRemoval() && !change.path().get(live).isMissingNode() && !ledger.isKept(change.path())) {
                carry.lapsed.within(change.path(), live).stream()
                        .findFirst()
                        .ifPresentOrElse(
                                // An operator that applies a field of a list item shares the item, but only for that
                                // field.
                                lapsed -> ledger.giveBack(change.path(), lapsed.manager()),
                                () -> settleLeftover(change, live, ownership, ledger, context));
            }
        }
        boolean ownHold = state.isHeld(KnownHolds.NONE, context.now());
        if (ownHold
                && !state.drift().stream().allMatch(Hold::isAbout)
                && ledger.drift.stream().allMatch(Hold::isAbout)) {
            ledger.giveBack(Hold.PATH, Managers.SELF);
        }
        return new Observed.Settled(settled.state().with(ledger.kept, ledger.drift), settled.findings());
    }

    /**
     * An apply that changes nothing is answered with the write before it, which may be somebody's removal of a field.
     * The apply itself cannot have removed a value that Git declared before and still does.
     */
    static List<Change> removedByOthers(ObjectState state, Manifest target, ObjectNode live) {
        if (!state.applied()) {
            return List.of();
        }
        JsonNode previous = state.declared().tree();
        JsonNode next = target.tree();
        return Differ.diff(state.seen().tree(), Content.of(live), next).stream()
                .filter(change -> {
                    JsonNode git = change.path().get(next);
                    return change.isRemoval()
                            && !Values.isZero(git)
                            && Json.same(git, change.path().get(previous));
                })
                .toList();
    }

    /** Where Git changed a drifted field, the apply has settled it, unless a hold kept the apply off it. */
    private static Optional<Drift> carried(Drift drift, Carry carry, JsonNode seen, boolean held) {
        FieldPath path = drift.path();
        JsonNode git = path.get(carry.next);
        if (drift.reorder() || Json.same(path.get(carry.previous), git)) {
            return Optional.of(drift);
        }
        boolean caughtUp = !git.isMissingNode() && Values.satisfies(path, git, path.get(seen));
        if (caughtUp || carry.ledger.isKept(path)) {
            return caughtUp ? Optional.empty() : Optional.of(drift);
        }
        return held || git.isMissingNode()
                ? Optional.of(Drift.toGit(path, drift.manager(), carry.next))
                : Optional.empty();
    }

    /**
     * A field that left Git is still there if an operator shares it, if the server has filled it in again, or if somebody
     * came to share it a moment before the apply. Only in the last case is it still to be removed.
     */
    private static void settleLeftover(
            Change removal, JsonNode live, Ownership ownership, Ledger ledger, Context context) {
        FieldPath path = removal.path();
        JsonNode value = path.get(live);
        boolean refilled = removal.before().isNull()
                || !Values.satisfies(path, removal.before(), value)
                || Defaults.isDefault(live, path, value);
        List<Owner> others =
                ownership.owners(path).stream().filter(owner -> !owner.isSelf()).toList();
        Optional<Owner> operator = others.stream()
                .filter(owner -> context.managers().roleOf(owner.manager()) == Managers.Role.OPERATOR)
                .findFirst();
        if (operator.isPresent() && ownership.atomicAround(path).isEmpty()) {
            Owner owner = operator.get();
            ledger.keep(new Kept(path, owner.manager(), Kept.Reason.OPERATOR, Json.ABSENT, false, owner.applies()));
        } else if (!others.isEmpty() && !refilled && !path.equals(Fields.FINALIZERS)) {
            ledger.giveBack(path, others.getFirst().manager());
        }
    }
}

package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.PathList;
import dev.roundtrip.renderer.manifest.Step;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Carries an object's kept fields from the manifest that it is held to over to the next one. */
final class Carry {
    /** The kept fields under the next manifest. */
    final Ledger ledger;

    /** The object with each kept field at the value that it is to have. */
    final ObjectNode values;

    /** Kept fields whose parent left Git. They go with it. */
    final PathList<Kept> lapsed = PathList.of(List.of(), Kept::path);

    /** Kept lists whose value Git's change was merged into. */
    final Set<FieldPath> merged = new HashSet<>();

    final ObjectNode previous;
    final ObjectNode next;

    private final ObjectKey key;
    private final Context context;
    private final boolean held;

    // What is asked about a whole list is asked again for each kept field in it.
    private final Map<FieldPath, Boolean> unchanged = new HashMap<>();
    private final Map<Naming, Boolean> gainsNames = new HashMap<>();

    private record Naming(FieldPath list, ListIdentity identity) {}

    Carry(ObjectState state, Manifest target, Context context) {
        this.key = state.key();
        this.context = context;
        this.held = state.isHeld(context);
        this.previous = state.declared().tree();
        this.next = target.tree();
        this.values = state.expected();
        this.ledger = new Ledger(state.with(List.of(), state.drift()), next, values, previous, next);
        state.kept().forEach(this::carry);
        Differ.diff(previous, next, Json.ABSENT).forEach(this::seed);
    }

    /** Whether Git says the same of this place as before. */
    boolean isUnchanged(FieldPath path) {
        return unchanged.computeIfAbsent(path, _ -> Json.same(path.get(previous), path.get(next)));
    }

    private void carry(Kept kept) {
        FieldPath path = kept.path();
        for (int depth = 1; depth < path.length(); depth++) {
            FieldPath parent = path.prefix(depth);
            JsonNode was = parent.get(previous);
            if (isInDoubt(parent)) {
                FieldPath list = parent.parent();
                boolean gitWins = context.policy(key, path, kept.manager(), values) == Rule.Policy.LATEST;
                if (!gitWins) {
                    ledger.keep(kept.at(list, list.get(previous)).conflicting());
                }
                return;
            }
            if (!was.isEmpty() && parent.get(next).isMissingNode() && !Fields.isBag(parent, was)) {
                lapsed.add(kept);
                return;
            }
        }
        JsonNode git = path.get(next);
        if (kept.reason() == Kept.Reason.REFUSED) {
            if (Json.same(git, kept.gitValue())) {
                ledger.keep(kept);
            }
        } else if (Json.same(git, kept.gitValue()) || git.isMissingNode() || git.isNull()) {
            ledger.keep(kept.agreeing(git));
        } else if (!Values.equivalent(path, git, path.get(values))) {
            contend(kept, git);
        }
    }

    /** Git has changed a kept field to a third value. */
    private void contend(Kept kept, JsonNode git) {
        FieldPath path = kept.path();
        Rule.Policy policy = context.policy(key, path, kept.manager(), values);
        if (policy == Rule.Policy.KEEP || path.equals(Fields.FINALIZERS) || Fields.isPlaceholder(next, path)) {
            ledger.keep(kept.agreeing(git));
        } else if (policy == null && context.autoscalerOf(path) != null) {
            ledger.keep(kept.agreeing(git));
        } else if (kept.reason() == Kept.Reason.SAFEGUARD) {
            if (Safeguard.isIrreversible(key, path, next, values)) {
                ledger.keep(kept.agreeing(git));
            } else if (held) {
                // Git wins when the hold ends.
                ledger.keep(kept);
            }
        } else if (policy != null
                || kept.reason() == Kept.Reason.EXEMPT
                || yieldsToFirstDeclaration(kept)
                || givesWay(kept, git)) {
            keepRest(kept, git);
        } else if (kept.conflict()) {
            // A conflict found on adoption has no common base, and merging against the live value would be Git's win.
            ledger.keep(kept);
        } else {
            ListMerge.merge(kept.gitValue(), path.get(values), git)
                    .ifPresentOrElse(
                            list -> {
                                path.set(values, list);
                                merged.add(path);
                                ledger.keep(kept.agreeing(git));
                            },
                            () -> ledger.keep(kept.conflicting()));
        }
    }

    /** A conflict that was found on adoption stands until Git's value is really a new one. */
    private boolean givesWay(Kept kept, JsonNode git) {
        return kept.reason() == Kept.Reason.OPERATOR
                && context.managers().givesWay(kept.manager())
                && !Json.same(git, kept.path().get(previous));
    }

    private boolean yieldsToFirstDeclaration(Kept kept) {
        if (!Values.isBlank(kept.gitValue()) || kept.conflict() || kept.reason() == Kept.Reason.RIVAL) {
            return false;
        }
        Managers.Role role = context.managers().roleOf(kept.manager());
        return !kept.path().equals(Fields.REPLICAS) || role == Managers.Role.MANUAL || role == Managers.Role.DEPLOYER;
    }

    /** Git wins what it declares. Whatever else the operator put in the same item is still the operator's. */
    private void keepRest(Kept kept, JsonNode git) {
        JsonNode value = kept.path().get(values);
        if (git.isObject() && value.isObject()) {
            for (Change change : Differ.diff(git, value, git)) {
                FieldPath path = kept.path();
                for (Step step : change.path().steps()) {
                    path = path.child(step);
                }
                if (change.isAddition() && !Defaults.isDefault(values, path, change.after())) {
                    ledger.keep(kept.at(path, Json.ABSENT));
                }
            }
        }
    }

    /** Whether an item without a name has left Git or merely changed the value that it was known by. */
    private boolean isInDoubt(FieldPath path) {
        if (!(path.steps().getLast() instanceof Step.Item item)
                || path.get(previous).isMissingNode()) {
            return false;
        }
        JsonNode was = path.parent().get(previous);
        JsonNode is = path.parent().get(next);
        if (isUnchanged(path.parent())) {
            return false;
        }
        if (item.positionsIn(is).size() > 1) {
            return true;
        }
        ListIdentity identity = new ListIdentity(List.copyOf(item.fields().keySet()));
        return !identity.fields().equals(List.of("name"))
                && path.get(next).isMissingNode()
                && gainsNames.computeIfAbsent(
                        new Naming(path.parent(), identity),
                        _ -> !identity.index(was)
                                .keySet()
                                .containsAll(identity.index(is).keySet()));
    }

    /** Git only seeds an autoscaled count or a field under a Keep rule, so its later changes there are not written. */
    private void seed(Change change) {
        FieldPath path = change.path();
        if (change.reorder() || path.get(values).isMissingNode() || ledger.isKept(path)) {
            return;
        }
        Autoscaler autoscaler = context.autoscalerOf(path);
        if (autoscaler != null) {
            Rule.Policy policy = context.policy(key, path, autoscaler.name(), values);
            if (policy == null || policy == Rule.Policy.KEEP || (policy == Rule.Policy.LATEST && change.isRemoval())) {
                ledger.keep(new Kept(path, autoscaler.name(), Kept.Reason.AUTOSCALER, change.after()));
            }
        } else if (!change.isAddition()
                && !change.isRemoval()
                && context.policy(key, path, Managers.SELF, values) == Rule.Policy.KEEP) {
            ledger.keep(new Kept(path, Managers.SELF, Kept.Reason.RULE, change.after()));
        }
    }
}

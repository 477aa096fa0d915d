package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.JsonTrees;
import dev.roundtrip.controller.plan.diff.ListIdentity;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult.Resolved;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.PathList;
import dev.roundtrip.renderer.manifest.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Works out an object's state when the response to an apply was lost, and others may have written to it since. */
public final class LostApplyRecovery {
    /** @param landed whether the apply took effect */
    public record Result(Resolved settled, boolean landed) {}

    private LostApplyRecovery() {}

    public static Result of(
            ObjectState state, Manifest pending, ObjectNode live, JsonNode dryRun, PlanContext context) {
        ObjectState absorbed = absorb(state, pending.tree(), live);
        if (!wasApplied(state, pending, live)) {
            return new Result(ObjectPlanner.resolve(absorbed, live, dryRun, context), false);
        }
        // An apply never removes a field that it declares, so somebody removed these afterwards.
        ObjectNode answer = live.deepCopy();
        JsonNode next = pending.tree();
        Differ.diff(absorbed.seen().tree(), ObjectContent.of(live), next).stream()
                .filter(change -> change.isRemoval() && change.path().existsIn(next))
                .forEach(change -> change.path().set(answer, change.before()));
        Resolved applied = ObjectPlanner.afterApply(absorbed, pending, answer, context);
        return new Result(applied.then(ObjectPlanner.resolve(applied.state(), live, Json.ABSENT, context)), true);
    }

    private static boolean wasApplied(ObjectState state, Manifest target, ObjectNode live) {
        JsonNode declared = state.declared().tree();
        JsonNode next = target.tree();
        ManagedFields managedFields = new ManagedFields(live);
        return Differ.diff(state.seen().tree(), ObjectContent.of(live), declared).stream()
                .filter(change -> managedFields.authors(change).stream().allMatch(FieldOwner::isSelf))
                .anyMatch(change -> !change.path().isSameIn(declared, next));
    }

    /** The last writer owns all of an atomic list, so only its values can show which changes were Git's. */
    private static ObjectState absorb(ObjectState state, JsonNode next, ObjectNode live) {
        ObjectNode declared = state.declared().tree();
        ObjectNode seen = state.seen().tree();
        ManagedFields managedFields = new ManagedFields(live);
        PathList<Drift> drift = PathList.of(state.drift(), Drift::path);
        Map<FieldPath, Boolean> orders = new HashMap<>();
        Predicate<FieldPath> inGitsOrder =
                list -> orders.computeIfAbsent(list, _ -> !ListIdentity.reordered(list.get(next), list.get(live)));
        for (JsonChange change : Differ.diff(state.declared().tree(), next)) {
            FieldPath path = change.path();
            JsonNode was = path.get(seen);
            JsonNode is = path.get(live);
            if (change.reorder()) {
                if (inGitsOrder.test(path) && ListIdentity.reordered(was, is)) {
                    change.redo(declared);
                    change.redo(seen);
                }
                continue;
            }
            boolean newItem =
                    was.isMissingNode() && is.isObject() && path.steps().getLast() instanceof Step.Item;
            boolean shows = newItem || (Json.same(is, change.after()) && !Json.same(was, is));
            if (shows && isOthers(path, managedFields)) {
                if (newItem) {
                    // Appending the item would make its real position look like a reorder by the last writer.
                    JsonTrees.copy(next, declared, path);
                    JsonTrees.copy(inGitsOrder.test(path.parent()) ? live : next, seen, path);
                }
                change.redo(declared);
                change.redo(seen);
                drift.within(path).forEach(drift::remove);
            }
        }
        return new ObjectState(
                state.uid(), Manifest.of(declared), Manifest.of(seen), state.kept(), drift, state.applied());
    }

    private static boolean isOthers(FieldPath path, ManagedFields managedFields) {
        return managedFields
                .atomicAround(path)
                .filter(list -> managedFields.owners(list).stream().noneMatch(FieldOwner::isSelf))
                .isPresent();
    }
}

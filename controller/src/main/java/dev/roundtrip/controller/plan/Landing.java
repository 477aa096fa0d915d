package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.PathList;
import dev.roundtrip.renderer.manifest.Step;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Judges an object to which {@code pending} may have been applied with the answer lost, and others may have written since. */
public final class Landing {
    /** @param landed whether the apply shows in the object */
    public record Result(Observed.Settled settled, boolean landed) {}

    private Landing() {}

    public static Result of(ObjectState state, Manifest pending, ObjectNode live, JsonNode dryRun, Context context) {
        ObjectState absorbed = absorb(state, pending.tree(), live);
        if (!hasLanded(state, pending, live)) {
            return new Result(Planner.settle(absorbed, live, dryRun, context), false);
        }
        // An apply removes nothing that it declares, so those removals came after it.
        ObjectNode answer = live.deepCopy();
        JsonNode next = pending.tree();
        Differ.diff(absorbed.seen().tree(), Content.of(live), next).stream()
                .filter(change -> change.isRemoval() && !change.path().get(next).isMissingNode())
                .forEach(change -> change.path().set(answer, change.before()));
        Observed.Settled applied = Planner.applied(absorbed, pending, answer, context);
        return new Result(applied.then(Planner.settle(applied.state(), live, Json.ABSENT, context)), true);
    }

    /** Whether an apply of {@code target}, whose answer was lost, shows in the object. */
    private static boolean hasLanded(ObjectState state, Manifest target, ObjectNode live) {
        JsonNode declared = state.declared().tree();
        JsonNode next = target.tree();
        Ownership ownership = new Ownership(live);
        return Differ.diff(state.seen().tree(), Content.of(live), declared).stream()
                .filter(change -> ownership.authors(change).stream().allMatch(Owner::isSelf))
                .anyMatch(change ->
                        !Json.same(change.path().get(declared), change.path().get(next)));
    }

    /** Whoever wrote to an atomic list last owns all of it, so there only the values tell what is Git's. */
    private static ObjectState absorb(ObjectState state, JsonNode next, ObjectNode live) {
        ObjectNode declared = state.declared().tree();
        ObjectNode seen = state.seen().tree();
        Ownership ownership = new Ownership(live);
        PathList<Drift> drift = PathList.of(state.drift(), Drift::path);
        for (Change change : Differ.diff(state.declared().tree(), next, Json.ABSENT)) {
            FieldPath path = change.path();
            JsonNode was = path.get(seen);
            JsonNode is = path.get(live);
            boolean shows = Json.same(is, change.after())
                    || (was.isMissingNode() && is.isObject() && path.steps().getLast() instanceof Step.Item);
            if (shows && !change.reorder() && !Json.same(was, is) && isOthers(path, ownership)) {
                change.redo(declared);
                change.redo(seen);
                drift.within(path).forEach(drift::remove);
            }
        }
        return new ObjectState(
                state.uid(), Manifest.of(declared), Manifest.of(seen), state.kept(), drift, state.applied());
    }

    private static boolean isOthers(FieldPath path, Ownership ownership) {
        return ownership
                .atomicAround(path)
                .filter(list -> ownership.owners(list).stream().noneMatch(Owner::isSelf))
                .isPresent();
    }
}

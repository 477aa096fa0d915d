package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells when a checkpoint is older than an object, as after somebody has restored its Secrets alone. */
public final class OutdatedState {
    private OutdatedState() {}

    /** Whether the object is not as it was last seen. */
    public static boolean differs(ObjectState state, ObjectNode live) {
        return !state.uid().equals(ObjectMeta.uid(live))
                || !changes(state, live).isEmpty();
    }

    /**
     * Whether Roundtrip has applied a value that the checkpoint does not know. A manifest is saved before it is applied,
     * and an undo only brings back what is remembered, so only a later deploy can have done that.
     */
    public static boolean showsLaterDeploy(ObjectState state, ObjectNode live, String sync) {
        if (!state.uid().equals(ObjectMeta.uid(live))
                || !ObjectMeta.gitSync(live).equals(sync)) {
            return false;
        }
        List<JsonChange> changes = changes(state, live);
        if (changes.isEmpty()) {
            return false;
        }
        ManagedFields managedFields = new ManagedFields(live);
        JsonNode declared = state.declared().tree();
        JsonNode expected = state.expected();
        return changes.stream()
                .filter(change -> !change.isRemoval() && !change.reorder())
                .filter(change -> !Json.same(change.after(), change.path().get(declared))
                        && !Json.same(change.after(), change.path().get(expected)))
                // What an undo has written back into an atomic value may be an operator's.
                .filter(change -> managedFields.atomicAround(change.path()).isEmpty())
                .map(managedFields::authors)
                .anyMatch(authors ->
                        !authors.isEmpty() && authors.stream().allMatch(owner -> owner.isSelf() && owner.applies()));
    }

    /** What is still worth knowing of it. It {@linkplain ObjectState#isRestored has yet to be compared} with the object. */
    public static ObjectState distrusted(ObjectState state) {
        List<Drift> held =
                state.drift().stream().filter(drift -> !drift.givenBack()).toList();
        return new ObjectState("", state.declared(), state.seen(), state.kept(), held, false);
    }

    private static List<JsonChange> changes(ObjectState state, ObjectNode live) {
        Manifest content = Manifest.of(ObjectContent.of(live));
        return content.equals(state.seen())
                ? List.of()
                : Differ.diff(
                        state.seen().tree(), content.tree(), state.declared().tree());
    }
}

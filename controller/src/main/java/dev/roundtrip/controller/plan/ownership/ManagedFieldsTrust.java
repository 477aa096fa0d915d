package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;

/**
 * Where managedFields cannot tell an operator's value from Git's, on an object that Roundtrip once managed. Only the
 * checkpoint knew that, so without it such a value must not be written over.
 */
final class ManagedFieldsTrust {
    private final ManagedFields managedFields;
    private final boolean marked;
    private final boolean written;

    ManagedFieldsTrust(JsonNode live, ManagedFields managedFields) {
        this.managedFields = managedFields;
        this.marked = !ObjectMeta.gitSync(live).isEmpty();
        this.written = ObjectMeta.managedFields(live)
                .anyMatch(entry -> FieldOwner.of(entry).isSelf());
    }

    /** Whether some GitSync has managed the object, or the one that it is a copy of. */
    boolean wasManaged() {
        return marked || written;
    }

    /** Whether the object came from a backup without its managedFields, which now name only the tool that restored it. */
    boolean isCopy() {
        return marked && !written;
    }

    /** An atomic value has one manager, its last writer, so a merge or an undo hides what operators had put in it. */
    boolean isUnreliable(FieldPath path) {
        return isCopy()
                || (wasManaged() && (managedFields.atomicAround(path).isPresent() || managedFields.isAtomic(path)));
    }
}

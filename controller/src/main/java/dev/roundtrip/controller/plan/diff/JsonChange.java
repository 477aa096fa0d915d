package dev.roundtrip.controller.plan.diff;

import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One difference between two objects: a changed value, or a whole list item that was added or removed.
 *
 * @param reorder whether this is only about the order of the list at {@code path}. Its items have their own changes
 */
public record JsonChange(FieldPath path, JsonNode before, JsonNode after, boolean reorder) {
    public JsonChange(FieldPath path, JsonNode before, JsonNode after) {
        this(path, before, after, false);
    }

    public boolean isAddition() {
        return before.isMissingNode();
    }

    public boolean isRemoval() {
        return after.isMissingNode();
    }

    /** Makes this change in {@code object}. */
    public void redo(ObjectNode object) {
        if (reorder) {
            JsonTrees.sortLike(object, path, after);
        } else {
            path.set(object, after);
        }
    }
}

package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One difference between two objects: a value, or a whole list item that came or went.
 *
 * @param reorder whether only the order of the list at {@code path} is meant; its items have changes of their own
 */
public record Change(FieldPath path, JsonNode before, JsonNode after, boolean reorder) {
    public Change(FieldPath path, JsonNode before, JsonNode after) {
        this(path, before, after, false);
    }

    boolean isAddition() {
        return before.isMissingNode();
    }

    boolean isRemoval() {
        return after.isMissingNode();
    }

    /** Makes this change, and no other, in {@code object}. */
    public void redo(ObjectNode object) {
        if (reorder) {
            Trees.sortLike(object, path, after);
        } else {
            path.set(object, after);
        }
    }
}

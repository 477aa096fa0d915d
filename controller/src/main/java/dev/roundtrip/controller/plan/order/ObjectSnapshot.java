package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.Manifest;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one object when a deploy is planned.
 *
 * @param live null if the object does not exist, or has not been read
 * @param settled whether this GitSync owns the object, and no write or hand-over of it is unfinished
 */
public record ObjectSnapshot(
        @Nullable ObjectState state, @Nullable Manifest live, boolean settled) {
    public static final ObjectSnapshot UNKNOWN = new ObjectSnapshot(null, null, false);

    /** Whether this GitSync has applied the manifest. */
    public boolean isAt(Manifest manifest) {
        return settled && state != null && state.isAt(manifest);
    }
}

package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import org.jspecify.annotations.Nullable;

/**
 * What the checkpoint holds for one object.
 *
 * @param state null until the object has been seen
 * @param pending a manifest that may not be applied yet. It is saved before the write, so that a crash cannot leave an
 *     untracked object
 * @param owned whether the GitSync has written the object, or is about to. Observe mode owns nothing
 * @param appliedUid the UID of the object that it wrote, or empty
 */
public record ObjectCheckpoint(
        ObjectKey key,
        @Nullable ObjectState state,
        @Nullable Manifest pending,
        boolean owned,
        String appliedUid,
        Standing standing) {
    public enum Standing {
        DECLARED,
        /** A Job that has run. Once deleted, it is created again only when its manifest changes. */
        EXPIRED,
        /** The newest commit no longer declares it. Its drift is still undone, but it is not created again. */
        DROPPED,
        /** Dropped, and held back from pruning. Its changes are only recorded. */
        RETIRED;

        public boolean isInGit() {
            return this == DECLARED || this == EXPIRED;
        }
    }
}

package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;

/** Each check throws {@link Failure} if the GitSync is in a state in which the controller would ignore a request. */
final class Preconditions {
    private Preconditions() {}

    static void requireWriting(GitSync sync) {
        requireResumed(sync);
        if (sync.spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            throw new Failure("GitSync " + sync.id() + " only observes. Set its spec.mode to Apply first");
        }
    }

    static void requireResumed(GitSync sync) {
        requireNotDeleting(sync);
        if (sync.spec().suspend()) {
            throw new Failure("GitSync " + sync.id() + " is suspended. First run " + CommandHint.of(sync, "resume"));
        }
    }

    static void requireNotDeleting(GitSync sync) {
        if (sync.deleting()) {
            throw new Failure("GitSync " + sync.id() + " is being deleted, and deploys nothing any more");
        }
    }
}

package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.DeployEntry;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.ownership.OutdatedState;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a checkpoint that is older than the objects from undoing Roundtrip's own later deploys. An object that has moved
 * on is treated as if its checkpoint came from a backup: it is adopted again by the next deploy, and until then is
 * neither undone, created nor pruned. It is for the loop's thread.
 */
public final class StaleCheckpointGuard {
    private final String sync;
    private final Consumer<String> warn;
    private boolean behindStatus;
    private boolean warned;

    public StaleCheckpointGuard(String sync, Consumer<String> warn) {
        this.sync = sync;
        this.warn = warn;
    }

    public void loaded(SyncCheckpoint head, GitSync gitSync) {
        behindStatus = isBehind(head.revision(), gitSync);
    }

    /**
     * The checkpoint is saved before the status, so its commit is never one that the status has left behind. A rollback
     * goes back on purpose, and so does a branch that is reset, before the history has an entry for that.
     */
    static boolean isBehind(String revision, GitSync gitSync) {
        GitSyncStatus status = gitSync.status();
        List<DeployEntry> history = status.history();
        return history.stream().anyMatch(deploy -> deploy.revision().equals(revision))
                && gitSync.spec().rollback().isEmpty()
                && !history.getFirst().rollback()
                && !List.of(history.getFirst().revision(), status.appliedRevision(), status.unappliedRevision())
                        .contains(revision);
    }

    /** Precedes the judging of an object's first sighting. */
    void compare(ManagedObject object, @Nullable Manifest live) {
        ObjectState state = object.state;
        boolean settled =
                object.owned && object.pending == null && object.standing == ObjectCheckpoint.Standing.DECLARED;
        if (state == null || !settled || state.isRestored() || !isOutdated(state, live)) {
            return;
        }
        object.state = OutdatedState.distrusted(state);
        object.owned = false;
        object.appliedUid = "";
        if (!warned) {
            warned = true;
            warn.accept("The checkpoint is older than the last deploy, as after a restore of its Secrets. Objects that"
                    + " differ from it are adopted again. None of them is undone or pruned on its word");
        }
    }

    private boolean isOutdated(ObjectState state, @Nullable Manifest live) {
        if (live == null) {
            return behindStatus;
        }
        return live.apiVersion().equals(state.seen().apiVersion())
                && (behindStatus
                        ? OutdatedState.differs(state, live.tree())
                        : OutdatedState.showsLaterDeploy(state, live.tree(), sync));
    }
}

package dev.roundtrip.controller.sync.journal;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.StateSpec;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.preview.RestorePreview;
import dev.roundtrip.controller.sync.observe.ChildTracker;
import dev.roundtrip.controller.sync.state.CheckpointState;
import dev.roundtrip.controller.sync.state.CheckpointWriter;
import dev.roundtrip.controller.sync.state.SyncContext;
import dev.roundtrip.writeback.StateFolder;
import dev.roundtrip.writeback.format.FolderSettings;
import dev.roundtrip.writeback.model.FolderClaim;
import dev.roundtrip.writeback.read.FolderRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether the GitSync has made its folder on the state branch its own. Until then, {@code state.takeover}
 * decides what becomes of another cluster's record there. Afterwards that field is ignored, so a folder that is lost to
 * another cluster is never taken back.
 */
public final class FolderTakeover {
    /** Stored when the folder was given up. An empty value would make us fall back on {@code status.stateFolder}. */
    private static final String GIVEN_UP = "none";

    private final SyncContext context;
    private final CheckpointState checkpoint;
    private final CheckpointWriter checkpointWriter;
    private final ChildTracker children;
    private @Nullable StateFolder folder;
    /** Cluster, branch and folder. The URL is not part of it, because a moved repository still has the same record. */
    private String location = "";
    /** Why the folder cannot be opened, or the empty string. */
    private String obstacle = "";

    private boolean restored;
    private boolean vacant;
    private boolean warned;
    private @Nullable CompletableFuture<FolderRecord> reading;

    public FolderTakeover(
            SyncContext context, CheckpointState checkpoint, CheckpointWriter checkpointWriter, ChildTracker children) {
        this.context = context;
        this.checkpoint = checkpoint;
        this.checkpointWriter = checkpointWriter;
        this.children = children;
    }

    /**
     * A restore has found no folder.
     *
     * @param harmless whether no object could have to wait. Otherwise the folder stays unwritten until a whole commit
     *     has been applied, because writing it would end the restore
     */
    public void nothingToRestore(boolean harmless) {
        if (!warned) {
            warned = true;
            context.warn("NothingToRestore", RestorePreview.NO_FOLDER);
        }
        if (harmless && !vacant) {
            vacant = true;
            renewClaim();
        }
    }

    /** A commit has been applied, so the old record has served its purpose. The new one must list the children too. */
    public void applied(GitSync sync) {
        if (claim() == FolderClaim.RESTORING
                && sync.generation() == context.sync().generation()
                && !context.isObserving()) {
            String used = location;
            context.mailbox().spawn(() -> {
                checkpointWriter.save();
                children.load();
                context.mailbox().call(() -> {
                    restored = used.equals(location);
                    renewClaim();
                });
            });
        }
    }

    /**
     * Whether a restore is asked for, but this GitSync wrote the folder itself before its first deploy, as Observe mode
     * does. Such a folder is nothing to restore from.
     */
    public boolean hasOnlyItsOwnFolder() {
        return mode() == StateSpec.Takeover.RESTORE
                && !restored
                && isOwner()
                && context.sync().status().history().isEmpty();
    }

    /** Whether a deploy must take account of what another cluster has recorded in the folder. */
    public boolean isUndecided() {
        if (folder == null) {
            return checkpoint.get().folder().isEmpty()
                    && context.sync().status().stateRevision().isEmpty()
                    && (!obstacle.isEmpty() || mode() == StateSpec.Takeover.RESTORE);
        }
        return claim() == FolderClaim.NEW || claim() == FolderClaim.RESTORING;
    }

    /**
     * Reads the folder. The same reading is returned until {@link #consumed}, so a slow one can serve a later attempt.
     */
    public CompletableFuture<FolderRecord> read() {
        if (folder == null) {
            return CompletableFuture.failedFuture(new Refusal(
                    obstacle.isEmpty()
                            ? "there is no state branch to read: check spec.state.enabled and spec.state.branch"
                            : obstacle));
        }
        if (reading == null) {
            reading = folder.read();
        }
        return reading;
    }

    public void consumed() {
        reading = null;
    }

    /** Must precede opening the folder. */
    FolderClaim enter(FolderSettings settings) {
        String next = settings.clusterUid() + ":" + settings.branch() + ":" + settings.folder();
        restored &= next.equals(location);
        warned &= next.equals(location);
        vacant = false;
        location = next;
        GitSyncStatus status = context.sync().status();
        // If the checkpoint has been lost, the status still says whether this GitSync has written the folder.
        boolean written = checkpoint.get().folder().isEmpty()
                ? !status.stateRevision().isEmpty()
                        && status.stateBranch().equals(settings.branch())
                        && status.stateFolder().equals(settings.folder())
                : isOwner();
        if (written) {
            // Until something is deployed, a corrected URL may still lead to another cluster's record.
            checkpoint.update(now -> now.withFolder(now.revision().isEmpty() ? GIVEN_UP : next));
        }
        return claim();
    }

    /** @param why there is no folder, if there should be one */
    void use(@Nullable StateFolder next, String why) {
        folder = next;
        obstacle = why;
        reading = null;
    }

    void renewClaim() {
        if (folder != null) {
            folder.claim(claim());
        }
    }

    /** A push has succeeded, so the folder is this cluster's. */
    void recorded() {
        if (!isOwner()) {
            checkpoint.update(now -> now.withFolder(location));
            if (reading != null) {
                reading = null;
                context.publish(new SyncEvent.RetryWorthwhile());
            }
        }
    }

    private FolderClaim claim() {
        if (isOwner()) {
            return FolderClaim.OWNER;
        }
        return switch (mode()) {
            case REFUSE -> FolderClaim.NEW;
            case RESTORE ->
                restored
                        ? FolderClaim.TAKEOVER
                        : vacant || context.isObserving() ? FolderClaim.NEW : FolderClaim.RESTORING;
            case OVERWRITE -> FolderClaim.TAKEOVER;
        };
    }

    private boolean isOwner() {
        return checkpoint.get().folder().equals(location);
    }

    private StateSpec.Takeover mode() {
        return context.spec().state().takeover();
    }
}

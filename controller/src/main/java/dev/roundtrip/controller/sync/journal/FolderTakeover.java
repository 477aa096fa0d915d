package dev.roundtrip.controller.sync.journal;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.StateSpec;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.writeback.StateFolder;
import dev.roundtrip.writeback.format.FolderSettings;
import dev.roundtrip.writeback.model.FolderClaim;
import dev.roundtrip.writeback.read.FolderRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Whether a GitSync has made its folder on the state branch its own. Until it has, {@code state.takeover} decides what
 * becomes of another cluster's record. Afterwards that means nothing, so a folder that is lost is never taken back.
 */
public final class FolderTakeover {
    public static final String NO_FOLDER =
            "The state branch has no folder for this GitSync, so nothing is restored. Cloud resources wait, and all else is created from Git. If there should be a folder, check --cluster-name and spec.state";
    public static final String NO_RECORD_OF_CLOUD =
            "the state branch has no folder to restore from, so what exists in the cloud already would be made a second time. Check --cluster-name and spec.state, or set spec.state.takeover to Overwrite to create it all anew";

    /** Unlike no place at all, this does not leave the question to the status. */
    private static final String GIVEN_UP = "none";

    private final App app;
    private @Nullable StateFolder folder;

    /** Cluster, branch and folder. Not the URL: a repository that has moved still holds the successor's record. */
    private String place = "";

    /** Why there is a folder that cannot be opened, or the empty string. */
    private String obstacle = "";

    private boolean restored;
    private boolean vacant;
    private boolean warned;
    private @Nullable CompletableFuture<FolderRecord> reading;

    public FolderTakeover(App app) {
        this.app = app;
    }

    /** If the GitSync's own record has been lost, its status still tells. */
    private static boolean holds(SyncCheckpoint head, GitSync sync, String cluster, String branch, String folder) {
        return head.folder().isEmpty()
                ? !sync.status().stateRevision().isEmpty()
                        && sync.status().stateBranch().equals(branch)
                        && sync.status().stateFolder().equals(folder)
                : head.folder().equals(placeOf(cluster, branch, folder));
    }

    /** Precedes opening the folder. */
    FolderClaim enter(FolderSettings settings) {
        String next = placeOf(settings.clusterUid(), settings.branch(), settings.folder());
        restored &= next.equals(place);
        warned &= next.equals(place);
        vacant = false;
        place = next;
        if (holds(app.recorder.head(), app.sync(), settings.clusterUid(), settings.branch(), settings.folder())) {
            // Before anything is deployed, a mended URL may yet lead to the record that matters.
            SyncCheckpoint head = app.recorder.head();
            app.recorder.set(head.withFolder(head.revision().isEmpty() ? GIVEN_UP : place));
        }
        return entitlement();
    }

    /** @param why there is no folder, if there should be one */
    void use(@Nullable StateFolder next, String why) {
        folder = next;
        obstacle = why;
        reading = null;
    }

    /** The spec has changed. */
    void reconsider() {
        if (folder != null) {
            folder.claim(entitlement());
        }
    }

    /** The folder on the branch is this cluster's. */
    void recorded() {
        if (!isHeld()) {
            app.recorder.set(app.recorder.head().withFolder(place));
            if (reading != null) {
                reading = null;
                app.deployer.nudge();
            }
        }
    }

    /**
     * A restore has found no folder.
     *
     * @param harmless whether nothing could have to wait. Otherwise the folder stays unwritten until a commit has
     *     applied in full, since writing it would end the restore
     */
    public void nothingToRestore(boolean harmless) {
        if (!warned) {
            warned = true;
            app.warn("NothingToRestore", NO_FOLDER);
        }
        if (harmless && !vacant) {
            vacant = true;
            reconsider();
        }
    }

    /** A commit is applied, so the old record has been used. Its successor is to name the children too. */
    public void applied(GitSync sync) {
        if (entitlement() == FolderClaim.RESTORING
                && sync.generation() == app.sync().generation()
                && !app.isObserving()) {
            String used = place;
            app.mailbox.spawn(() -> {
                app.recorder.save();
                app.children.load();
                app.mailbox.call(() -> {
                    restored = used.equals(place);
                    reconsider();
                });
            });
        }
    }

    /**
     * Whether a restore is asked for, but the folder is one that this GitSync began before it ever deployed, as in
     * Observe mode. That is no record to restore from.
     */
    public boolean hasOnlyItsOwnFolder() {
        return mode() == StateSpec.Takeover.RESTORE
                && !restored
                && isHeld()
                && app.sync().status().history().isEmpty();
    }

    /** Whether a deploy must mind what the folder holds. */
    public boolean isOpen() {
        if (folder == null) {
            return app.recorder.head().folder().isEmpty()
                    && app.sync().status().stateRevision().isEmpty()
                    && (!obstacle.isEmpty() || mode() == StateSpec.Takeover.RESTORE);
        }
        return entitlement() == FolderClaim.NEW || entitlement() == FolderClaim.RESTORING;
    }

    /** The answer that an earlier attempt could not wait for, or a new one. It is handed out until {@link #consumed}. */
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

    private FolderClaim entitlement() {
        if (isHeld()) {
            return FolderClaim.OWNER;
        }
        return switch (mode()) {
            case REFUSE -> FolderClaim.NEW;
            case RESTORE ->
                restored ? FolderClaim.TAKEOVER : vacant || app.isObserving() ? FolderClaim.NEW : FolderClaim.RESTORING;
            case OVERWRITE -> FolderClaim.TAKEOVER;
        };
    }

    private boolean isHeld() {
        return app.recorder.head().folder().equals(place);
    }

    private StateSpec.Takeover mode() {
        return app.sync().spec().state().takeover();
    }

    private static String placeOf(String cluster, String branch, String folder) {
        return cluster + ":" + branch + ":" + folder;
    }
}

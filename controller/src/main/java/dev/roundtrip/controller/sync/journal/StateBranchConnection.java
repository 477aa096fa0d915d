package dev.roundtrip.controller.sync.journal;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.git.Author;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.writeback.StateFolder;
import dev.roundtrip.writeback.format.FolderSettings;
import dev.roundtrip.writeback.model.PushLag;
import dev.roundtrip.writeback.model.RecordStatus;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ties a GitSync to its folder on the state branch. */
public final class StateBranchConnection {
    private final App app;
    private @Nullable FolderSettings settings;
    private @Nullable StateFolder folder;

    public StateBranchConnection(App app) {
        this.app = app;
    }

    /** @param sourceBranch the branch that is deployed, or the empty string */
    public void configure(Specs.Lookup lookup, String sourceBranch) {
        GitSync sync = app.sync();
        GitSyncSpec spec = sync.spec();
        String cluster = app.services.settings().clusterName();
        String branch = spec.state().branchFor(cluster);
        boolean sameRepository = RepositoryUrl.identity(spec.stateUrl())
                .equals(RepositoryUrl.identity(spec.source().url()));
        if (folder != null) {
            folder.closeIfRulesAdded(
                    Specs.objectRules(spec.state().exclude()),
                    Specs.objectRules(spec.state().redact()));
        }
        if (!spec.state().enabled()) {
            off(null);
        } else if (sameRepository && branch.equals(sourceBranch)) {
            off(Outcome.failed(
                    Reason.NOT_A_STATE_BRANCH,
                    "Branch " + branch
                            + " is the source branch, which is never written: set spec.state.branch to another"));
        } else {
            try {
                open(new FolderSettings(
                        Specs.stateRemote(sync, lookup),
                        branch,
                        cluster,
                        app.services.cluster().uid(),
                        sync.namespace(),
                        sync.name(),
                        new Author(
                                spec.state().committer().name(),
                                spec.state().committer().email()),
                        Specs.objectRules(spec.state().exclude()),
                        app.redactor(),
                        spec.state().allowPublic(),
                        spec.state().authorEmail()));
            } catch (Refusal e) {
                off(Outcome.failed(Reason.PUSH_FAILED, String.valueOf(e.getMessage())));
                app.takeover.use(null, String.valueOf(e.getMessage()));
            }
        }
    }

    public void check() {
        if (folder != null) {
            redactAgainIfRefused();
            folder.check();
        }
    }

    /** The redactor may have learned since that the refused value is a secret. */
    private void redactAgainIfRefused() {
        if (folder != null && !folder.isClosed() && folder.isRefused()) {
            app.journal.use(folder);
        }
    }

    /** The GitSync is going. Nothing waits for the push. */
    public void end(boolean removeFolder) {
        app.journal.use(null);
        if (folder != null) {
            var _ = folder.end(removeFolder);
        }
    }

    public void close() {
        app.journal.use(null);
        if (folder != null) {
            folder.close();
        }
        app.meters.followLag(() -> PushLag.NONE);
        app.takeover.use(null, "");
        folder = null;
        settings = null;
    }

    private void off(@Nullable Outcome why) {
        close();
        app.status.recorded(why, "");
        app.status.recordedAt("", "");
    }

    private void open(FolderSettings now) {
        if (now.equals(settings) && folder != null && !folder.isClosed()) {
            app.takeover.reconsider();
            return;
        }
        close();
        settings = now;
        folder = app.services
                .stateBranches()
                .open(now, app.takeover.enter(now), status -> app.mailbox.post(() -> report(now, status)));
        app.meters.followLag(folder::lag);
        app.takeover.use(folder, "");
        app.journal.use(folder);
        app.status.recordedAt(now.branch(), now.folder());
    }

    private void report(FolderSettings from, RecordStatus status) {
        if (!from.equals(settings)) {
            return;
        }
        switch (status) {
            case RecordStatus.Recorded(String commit) -> {
                app.takeover.recorded();
                app.status.recorded(Outcome.succeeded("Recorded on branch " + from.branch()), commit);
            }
            case RecordStatus.Failed(String reason, String message) -> {
                Reason known = Stream.of(Reason.values())
                        .filter(each -> each.toString().equals(reason))
                        .findFirst()
                        .orElse(Reason.PUSH_FAILED);
                app.status.recorded(Outcome.failed(known, message), "");
                redactAgainIfRefused();
            }
        }
    }
}

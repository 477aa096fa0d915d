package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.event.SyncListener;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.deploy.SourceFollower;
import dev.roundtrip.controller.sync.journal.StateBranchConnection;
import dev.roundtrip.controller.sync.observe.ReferenceWatcher;
import dev.roundtrip.controller.sync.report.CommitStatusReporter;
import dev.roundtrip.controller.sync.secret.SecretTracker;
import dev.roundtrip.controller.sync.state.CheckpointState;
import dev.roundtrip.controller.sync.state.SyncContext;

/** Connects a GitSync to what its spec names: Secrets and ConfigMaps, the source, the Git host and the state branch. */
final class SpecConnections implements SyncListener {
    private final SyncContext context;
    private final CheckpointState checkpoint;
    private final SecretTracker secrets;
    private final ReferenceWatcher references;
    private final SourceFollower source;
    private final CommitStatusReporter commitStatuses;
    private final StateBranchConnection stateBranch;
    private boolean fetched;
    private boolean ending;

    SpecConnections(
            SyncContext context,
            CheckpointState checkpoint,
            SecretTracker secrets,
            ReferenceWatcher references,
            SourceFollower source,
            CommitStatusReporter commitStatuses,
            StateBranchConnection stateBranch) {
        this.context = context;
        this.checkpoint = checkpoint;
        this.secrets = secrets;
        this.references = references;
        this.source = source;
        this.commitStatuses = commitStatuses;
        this.stateBranch = stateBranch;
    }

    @Override
    public void onEvent(SyncEvent event) {
        if (event instanceof SyncEvent.SourceFetched || event instanceof SyncEvent.RedactorReady) {
            fetched |= event instanceof SyncEvent.SourceFetched;
            if (references.isComplete() && !ending) {
                connectStateBranch();
            }
        }
    }

    /** Starts reading the Secrets and ConfigMaps. {@link #connect} must wait for {@code ReferencesChanged}. */
    void readReferences() {
        references.watch(Specs.references(context.sync()));
    }

    boolean hasReferences() {
        return references.isComplete();
    }

    void connect() {
        secrets.learnNamed(references.lookup());
        if (!context.sync().deleting()) {
            commitStatuses.configure(references.lookup());
            source.configure(references.lookup());
        }
        connectStateBranch();
    }

    void requestSync(String token) {
        source.requestSync(token);
    }

    void retry() {
        stateBranch.check();
        commitStatuses.retry();
    }

    /** Stops fetching, and leaves the state branch as it is connected now. */
    void beginEnding() {
        ending = true;
        source.close();
    }

    /**
     * Before the first commit is known there is nothing to record, and the default branch might be the state branch.
     */
    private void connectStateBranch() {
        if (context.spec().validationErrors().isEmpty()
                && !secrets.isAwaitingTrace()
                && (fetched || !checkpoint.get().revision().isEmpty())) {
            stateBranch.configure(references.lookup(), source.branch());
        }
    }
}

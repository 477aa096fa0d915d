package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.sync.deploy.DeployScheduler;
import dev.roundtrip.controller.sync.drift.HoldManager;
import dev.roundtrip.controller.sync.drift.ReclaimHandler;
import dev.roundtrip.controller.sync.observe.ChangeProcessor;
import dev.roundtrip.controller.sync.state.SyncContext;
import dev.roundtrip.controller.sync.state.SyncStatus;

/** Answers the requests that the commands leave in a GitSync's annotations, each once. */
final class UserRequests {
    private final SyncContext context;
    private final SyncStatus status;
    private final HoldManager holds;
    private final ReclaimHandler reclaims;
    private final DeployScheduler scheduler;
    private final SpecConnections connections;
    private final CheckpointLoader checkpoint;
    private final ChangeProcessor changes;
    private String syncToken = "";

    UserRequests(
            SyncContext context,
            SyncStatus status,
            HoldManager holds,
            ReclaimHandler reclaims,
            DeployScheduler scheduler,
            SpecConnections connections,
            CheckpointLoader checkpoint,
            ChangeProcessor changes) {
        this.context = context;
        this.status = status;
        this.holds = holds;
        this.reclaims = reclaims;
        this.scheduler = scheduler;
        this.connections = connections;
        this.checkpoint = checkpoint;
        this.changes = changes;
    }

    void answer() {
        holds.answerRequests();
        context.sync().pendingSync().filter(token -> !token.equals(syncToken)).ifPresent(this::sync);
        reclaims.answerRequest();
        scheduler.answerApproval();
    }

    /** {@code roundtrip sync} fetches, and also retries everything else that is waiting for a back-off. */
    private void sync(String token) {
        syncToken = token;
        if (context.spec().validationErrors().isEmpty()) {
            connections.requestSync(token);
        } else {
            status.handledSync(token);
        }
        connections.retry();
        checkpoint.check();
        changes.reviewAll();
    }
}

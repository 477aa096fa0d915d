package dev.roundtrip.controller.server;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.target.HomeCluster;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.reconcile.ResourceWatch;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The loops, the watches and all that they know, for as long as etcd is not restored. A restore takes objects, GitSyncs
 * and checkpoints back together, to a state that a crash could have left. So nothing is repaired in place: the epoch
 * ends without another write, and the next one starts as after a crash.
 */
final class ControllerEpoch {
    final LoopManager loops;
    private final Watches watches;
    private final OwnerRegistry owners;
    private final ResourceWatch gitSyncs;
    private final AtomicBoolean over;

    /** @param over is checked before each of the epoch's writes */
    ControllerEpoch(HomeCluster home, OwnerRegistry owners, LoopManager loops, AtomicBoolean over) {
        this.loops = loops;
        this.watches = home.watches();
        this.owners = owners;
        this.over = over;
        this.gitSyncs = new ResourceWatch(watches, home.api(), ApiResource.GIT_SYNCS, loops::reconcile);
    }
    /**
     * Starts a loop for each GitSync. It may be called again after an {@link ApiException}.
     *
     * @throws CancellationException if the epoch has ended
     */
    void start() {
        // This placeholder holds back all claims until the whole first list of GitSyncs is known.
        owners.expect("");
        gitSyncs.start();
        owners.leave("");
    }
    /** Why GitSyncs cannot be watched, if they cannot. */
    Optional<String> watchFailure() {
        return gitSyncs.failure();
    }
    /** From now on nothing is written to the cluster or read from it. This does not block. */
    void end() {
        over.set(true);
        watches.close();
    }
    /** Has the loops save their checkpoints and stop. */
    void close() {
        gitSyncs.close();
        loops.stop();
    }
}

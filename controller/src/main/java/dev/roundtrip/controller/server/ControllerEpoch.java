package dev.roundtrip.controller.server;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.sync.Services;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loops, the watches and all that they remember, for as long as the cluster's history is unbroken. A restore of etcd
 * takes objects, GitSyncs and checkpoints back together, to a state that a crash could have left. So nothing is mended
 * in place: the era ends without another write, and the next starts as after a crash.
 */
final class ControllerEpoch {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerEpoch.class);

    final LoopManager roster;

    private final Services services;
    private final Subscription subscription;
    private volatile boolean over;
    private volatile String watchFailure = "";

    /** @param lasting what outlives an era */
    ControllerEpoch(Services lasting, Runnable fence) {
        this.services = lasting.afresh(() -> {
            fence.run();
            if (over) {
                throw new CancellationException();
            }
        });
        this.roster = new LoopManager(services);
        this.subscription = services.watches().subscribe(services.api(), ApiResource.GIT_SYNCS, "", new Listener());
    }

    /**
     * Starts a loop for each GitSync. It may be called again after an {@link ApiException}.
     *
     * @throws CancellationException if the era has ended
     */
    void load() {
        // Holds back all claims until the last GitSync of the first list is on the board.
        services.board().expect("");
        subscription.loadAll();
        services.board().leave("");
    }

    /** Tells each GitSync of this shard that the era began with a restore. */
    void announce(String evidence) {
        String message = "The cluster has gone back to an earlier state, as after a restore of etcd: " + evidence
                + ". Git's newest commit is deployed again. Holds, suspensions and operators' changes since then are lost";
        roster.own().forEach(sync -> services.events().post(sync, true, "ClusterRestored", message));
    }

    /** Why GitSyncs cannot be watched, or the empty string. */
    String watchFailure() {
        return watchFailure;
    }

    /** From now on nothing is written to the cluster or heard from it. This does not block. */
    void end() {
        over = true;
        services.watches().close();
    }

    /** Has the loops save their checkpoints and stop. */
    void close() {
        subscription.close();
        roster.stop();
    }

    private final class Listener implements Watches.Listener {
        @Override
        public void onEvent(ObjectEvent sighting) {
            try {
                roster.sighted(sighting);
            } catch (RuntimeException e) {
                LOG.error("{} cannot be read. {}", sighting.key(), InternalErrors.describe(e));
            }
        }

        @Override
        public void failed(ApiException cause) {
            watchFailure = "GitSyncs cannot be watched: " + cause.text();
            LOG.warn("{}", watchFailure);
        }

        @Override
        public void recovered() {
            watchFailure = "";
        }
    }
}

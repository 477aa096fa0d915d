package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.target.ClusterIdentity;
import dev.roundtrip.controller.cluster.target.RequestQueues;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.config.Settings;
import dev.roundtrip.controller.deletion.ClusterReader;
import dev.roundtrip.controller.fleet.Dependencies;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.fleet.Peers;
import dev.roundtrip.controller.forge.StatusOutbox;
import dev.roundtrip.controller.metrics.Metrics;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.reconcile.EventRecorder;
import dev.roundtrip.controller.source.GitSourceProvider;
import dev.roundtrip.writeback.StateBranches;
import dev.roundtrip.writeback.secret.KnownSecrets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What all GitSyncs share.
 *
 * @param heartbeat the Lease that shows that this controller runs, or the empty string if it may not write one
 * @param api has the controller's own identity
 * @param secrets what each GitSync knows to be secret, by its UID, so that those nested in it know it at once
 */
public record Services(
        Settings settings,
        String heartbeat,
        ApiServer api,
        RequestQueues lanes,
        ClusterIdentity cluster,
        FieldManagers managers,
        Discovery discovery,
        Watches watches,
        GitSourceProvider sources,
        StateBranches stateBranches,
        OwnerRegistry board,
        Dependencies dependencies,
        EventRecorder events,
        StatusOutbox outbox,
        Metrics metrics,
        Peers peers,

        Map<String, KnownSecrets> secrets) {
    /** With nothing that has been learned from the cluster, and with {@code fence} before each write to it. */
    public Services afresh(Runnable fence) {
        return new Services(
                settings,
                heartbeat,
                api.fenced(fence),
                lanes,
                cluster,
                managers,
                new Discovery(api),
                watches.emptyCopy(),
                sources,
                stateBranches,
                new OwnerRegistry(),
                new Dependencies(),
                events,
                outbox,
                metrics,
                new Peers(cluster.digestKey()),
                new ConcurrentHashMap<>());
    }

    public KnownSecrets secretsOf(GitSync sync) {
        return secrets.computeIfAbsent(sync.uid(), _ -> new KnownSecrets());
    }

    /** For judging the deletions of a GitSync with this identity. */
    public ClusterReader readerFor(ApiServer identity) {
        return new ClusterReader(identity, api, discovery);
    }
}

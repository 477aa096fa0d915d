package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Watches;
import dev.roundtrip.controller.deletion.ClusterReader;
import dev.roundtrip.controller.forge.Outbox;
import dev.roundtrip.controller.plan.Managers;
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
record Services(
        Settings settings,
        String heartbeat,
        ApiServer api,
        Lanes lanes,
        ClusterIdentity cluster,
        Managers managers,
        Discovery discovery,
        Watches watches,
        Sources sources,
        StateBranches stateBranches,
        Board board,
        Dependencies dependencies,
        Events events,
        Outbox outbox,
        Metrics metrics,
        Peers peers,

        Map<String, KnownSecrets> secrets) {
    /** With nothing that has been learned from the cluster, and with {@code fence} before each write to it. */
    Services afresh(Runnable fence) {
        return new Services(
                settings,
                heartbeat,
                api.fenced(fence),
                lanes,
                cluster,
                managers,
                new Discovery(api),
                watches.afresh(),
                sources,
                stateBranches,
                new Board(),
                new Dependencies(),
                events,
                outbox,
                metrics,
                new Peers(cluster.digestKey()),
                new ConcurrentHashMap<>());
    }

    KnownSecrets secretsOf(GitSync sync) {
        return secrets.computeIfAbsent(sync.uid(), _ -> new KnownSecrets());
    }

    /** For judging the deletions of a GitSync with this identity. */
    ClusterReader readerFor(ApiServer identity) {
        return new ClusterReader(identity, api, discovery);
    }
}

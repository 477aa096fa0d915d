package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Watches;
import dev.roundtrip.controller.forge.Outbox;
import dev.roundtrip.controller.plan.Managers;
import dev.roundtrip.writeback.StateBranches;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * What all GitSyncs share.
 *
 * @param api has the controller's own identity
 * @param elsewhere the GitSyncs of other shards
 */
record Services(
        Settings settings,
        ApiServer api,
        ApiServer statusApi,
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
        Set<String> elsewhere,
        Semaphore renderSlots) {}

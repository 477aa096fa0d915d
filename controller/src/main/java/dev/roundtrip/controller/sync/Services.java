package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Watches;
import dev.roundtrip.controller.plan.Managers;
import dev.roundtrip.writeback.StateBranches;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.Semaphore;

/** What all GitSyncs share. {@code api} has the controller's own identity. */
record Services(
        Settings settings,
        ApiServer api,
        ClusterIdentity cluster,
        Managers managers,
        Discovery discovery,
        Watches watches,
        Sources sources,
        StateBranches stateBranches,
        Board board,
        Dependencies dependencies,
        Events events,
        MeterRegistry metrics,
        Semaphore renderSlots) {}

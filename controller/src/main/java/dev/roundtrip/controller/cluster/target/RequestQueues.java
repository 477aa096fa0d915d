package dev.roundtrip.controller.cluster.target;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.concurrent.FairQueue;
import dev.roundtrip.controller.concurrent.Slots;
import dev.roundtrip.controller.sync.App;
import java.time.Duration;

/**
 * What GitSyncs have to take turns at. Each kind of work has slots of its own, so deploys hold up neither undoing nor
 * statuses nor checkpoints, and within a kind each GitSync gets a fair share. Watches and Leases have their own too.
 */
public final class RequestQueues {
    private static final int RENDERS = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());

    /** A render that takes this long may be waiting for a chart's server or for a remote base. */
    private static final Duration PROMPT_RENDER = Duration.ofSeconds(10);

    private final Slots deploys = Slots.forRequests(2 * App.WRITES_AT_ONCE);
    private final Slots undos = Slots.forRequests(App.WRITES_AT_ONCE);
    private final Slots checkpoints = Slots.forRequests(32);

    /** Few, since a commit moves the status of every GitSync that follows it, and that must not slow those with work to do. */
    private final Slots statuses = Slots.forRequests(8);

    private final Slots renders = new Slots(new FairQueue.Limits(RENDERS, 8 * RENDERS, PROMPT_RENDER));

    public ApiServer deploys(ApiServer api, String sync) {
        return api.through(deploys, sync);
    }

    public ApiServer undos(ApiServer api, String sync) {
        return api.through(undos, sync);
    }

    /** Also for finalizers, and for what else the controller does for one GitSync under its own identity. */
    public ApiServer checkpoints(ApiServer api, String sync) {
        return api.through(checkpoints, sync);
    }

    public ApiServer statuses(ApiServer api, String sync) {
        return api.through(statuses, sync);
    }

    public Slots.Slot render(String sync) {
        return renders.take(sync);
    }
}

package dev.roundtrip.controller.server;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.config.Settings;
import dev.roundtrip.controller.lease.Lease;
import dev.roundtrip.controller.lease.LeaseExpiry;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves one GitSync into or out of this shard. The label says which shard is to have it, and {@code status.servedBy}
 * which one does. That is set before a loop starts and cleared after it has ended, guarded by the resource version.
 */
final class ShardAssignment {
    private static final Logger LOG = LoggerFactory.getLogger(ShardAssignment.class);
    private static final Duration POLL = Duration.ofMillis(500);

    private final ApiServer api;
    private final Settings settings;
    private final String heartbeat;
    private final String id;
    private final String path;
    private String awaited = "";
    private LeaseExpiry expiry = newExpiry();

    ShardAssignment(ApiServer api, Settings settings, String heartbeat, GitSync sync) {
        this.api = api;
        this.settings = settings;
        this.heartbeat = heartbeat;
        this.id = sync.id();
        this.path = ApiResource.GIT_SYNCS.path(sync.namespace(), sync.name());
    }

    /**
     * Makes {@code servedBy} agree with the label, as far as this shard goes. No loop may be running unless both name it.
     *
     * @return the GitSync as it then is, or empty if it has gone
     * @throws ApiException after which this may be called again
     */
    Optional<ObjectEvent> settle() throws InterruptedException {
        while (true) {
            ObjectNode object = api.find(path).orElse(null);
            GitSync sync = object == null ? null : GitSync.read(object);
            if (object == null || sync == null || settings.isFor(sync) == settings.holds(sync)) {
                return Optional.ofNullable(object).map(ObjectEvent::of);
            }
            String holder = sync.status().servedBy();
            if (settings.isFor(sync) && !holder.isEmpty() && !isDead(holder)) {
                Scheduler.system().sleep(POLL);
                continue;
            }
            try {
                return Optional.of(ObjectEvent.of(write(object, settings.isFor(sync) ? settings.lease() : null)));
            } catch (ApiException e) {
                if (!e.isConflict() && !e.isNotFound()) {
                    throw e;
                }
            }
        }
    }

    private boolean isDead(String holder) {
        if (!holder.equals(awaited)) {
            awaited = holder;
            expiry = newExpiry();
            LOG.atInfo()
                    .addKeyValue("sync", id)
                    .addKeyValue("reason", "AwaitingShard")
                    .log("Waiting until {} lets go, or its Lease runs out", holder);
        }
        return expiry.left(Lease.find(api, settings.namespace(), holder)).isZero();
    }

    /** A controller that runs without a Lease gives no sign of life, so it gets the usual time to let go. */
    private static LeaseExpiry newExpiry() {
        return new LeaseExpiry(Lease.USUAL_DURATION, System::nanoTime);
    }

    private ObjectNode write(ObjectNode object, @Nullable String holder) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").put("resourceVersion", Json.text(object, "metadata", "resourceVersion"));
        patch.putObject("status").put("servedBy", holder).put("heartbeat", heartbeat.isEmpty() ? null : heartbeat);
        return api.mergePatch(path + "/status" + GitSync.AS_CONTROLLER, patch);
    }
}

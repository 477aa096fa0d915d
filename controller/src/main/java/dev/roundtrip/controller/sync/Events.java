package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Kubernetes Events on GitSyncs. They are written in the background, and dropped rather than let hold anything up. */
final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);
    private static final int QUEUED = 1000;
    private static final int LONGEST = 1000;

    private final BlockingQueue<ObjectNode> queue = new ArrayBlockingQueue<>(QUEUED);

    Events(ApiServer api) {
        Thread.ofVirtual().name("events").start(() -> run(api));
    }

    /** @param message already redacted */
    void post(GitSync sync, boolean warning, String reason, String message) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        ObjectNode event = Json.object()
                .put("type", warning ? "Warning" : "Normal")
                .put("reason", reason)
                .put("message", message.length() > LONGEST ? message.substring(0, LONGEST) + "..." : message)
                .put("firstTimestamp", now)
                .put("lastTimestamp", now)
                .put("count", 1)
                .put("reportingComponent", ApiServer.MANAGER);
        event.putObject("source").put("component", ApiServer.MANAGER);
        event.putObject("metadata").put("namespace", sync.namespace()).put("generateName", sync.name() + "-");
        event.putObject("involvedObject")
                .put("apiVersion", GitSync.API_VERSION)
                .put("kind", GitSync.KIND)
                .put("namespace", sync.namespace())
                .put("name", sync.name())
                .put("uid", sync.uid());
        if (!queue.offer(event)) {
            LOG.debug("An Event was dropped: too many are waiting");
        }
    }

    private void run(ApiServer api) {
        try {
            while (true) {
                ObjectNode event = queue.take();
                try {
                    api.create(Resource.EVENTS.path(Json.text(event, "metadata", "namespace")), event);
                } catch (ApiException e) {
                    LOG.debug("An Event was dropped: {}", e.text());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

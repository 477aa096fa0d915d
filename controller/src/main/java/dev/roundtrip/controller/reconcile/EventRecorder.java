package dev.roundtrip.controller.reconcile;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.concurrent.Slots;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import tools.jackson.databind.node.ObjectNode;

/** Writes Kubernetes Events in the background, and drops them if too many are waiting. Callers must redact messages. */
public final class EventRecorder {
    private static final int CAPACITY = 1000;
    private static final int MAX_MESSAGE = 1000;
    private static final DateTimeFormatter MICRO_TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    private final EventQueue queue;

    /** A separate queue, so that reverting thousands of objects does not crowd out the Events on GitSyncs. */
    private final EventQueue objectQueue;

    public EventRecorder(ApiServer api) {
        queue = queueOf(api, CAPACITY);
        objectQueue = queueOf(api, 5 * CAPACITY);
    }

    public void post(ResourceRef about, boolean warning, String reason, String message) {
        queue.add(involve(event(about.namespace(), about.name(), warning, reason, message), about));
    }

    /**
     * Stores a Warning in another namespace, for when the resource's own accepts no new objects. The server allows that
     * only for an Event with the newer fields.
     */
    public void postIn(String namespace, ResourceRef about, String reason, String message) {
        queue.add(involve(event(namespace, about.name(), true, reason, message), about)
                .put("eventTime", MICRO_TIME.format(Instant.now()))
                .put("reportingInstance", ApiServer.MANAGER)
                .put("action", reason));
    }

    /** Posts a Warning on a managed object. For a cluster-scoped one, the server wants it in {@code default}. */
    public void warn(ObjectKey object, String apiVersion, String uid, String reason, String message) {
        String namespace = object.namespace().isEmpty() ? "default" : object.namespace();
        ObjectNode event = event(namespace, ApiServer.MANAGER, true, reason, message);
        objectQueue.add(involve(event, apiVersion, object.kind(), object.namespace(), object.name(), uid));
    }

    private static EventQueue queueOf(ApiServer api, int capacity) {
        Slots slots = Slots.forRequests(2);
        return new EventQueue(
                (namespace, event) -> api.through(slots, namespace).create(ApiResource.EVENTS.path(namespace), event),
                capacity);
    }

    private static ObjectNode event(String namespace, String prefix, boolean warning, String reason, String message) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        // The name is not left to the server, so that a request that is sent twice creates one Event.
        String name = prefix.substring(0, Math.min(prefix.length(), 46)).replace('.', '-') + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        ObjectNode event = Json.object()
                .put("type", warning ? "Warning" : "Normal")
                .put("reason", reason)
                .put("message", message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) + "..." : message)
                .put("firstTimestamp", now)
                .put("lastTimestamp", now)
                .put("count", 1)
                .put("reportingComponent", ApiServer.MANAGER);
        event.putObject("source").put("component", ApiServer.MANAGER);
        event.putObject("metadata").put("namespace", namespace).put("name", name);
        return event;
    }

    private static ObjectNode involve(ObjectNode event, ResourceRef about) {
        ApiResource type = about.resource();
        return involve(event, type.apiVersion(), type.kind(), about.namespace(), about.name(), about.uid());
    }

    private static ObjectNode involve(
            ObjectNode event, String apiVersion, String kind, String namespace, String name, String uid) {
        event.putObject("involvedObject")
                .put("apiVersion", apiVersion)
                .put("kind", kind)
                .put("namespace", namespace)
                .put("name", name)
                .put("uid", uid);
        return event;
    }
}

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

/** Kubernetes Events on GitSyncs and their objects. They are written in the background, and dropped rather than let hold anything up. */
public final class EventRecorder {

    private static final int QUEUED = 1000;
    private static final int LONGEST = 1000;
    private static final DateTimeFormatter MICRO_TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    private final EventQueue queue;

    /** A queue of their own, so that undoing thousands of objects crowds out no Event of a GitSync. */
    private final EventQueue objectQueue;

    public EventRecorder(ApiServer api) {
        queue = queueOf(api, QUEUED);
        objectQueue = queueOf(api, 5 * QUEUED);
    }

    private static EventQueue queueOf(ApiServer api, int capacity) {
        Slots slots = Slots.forRequests(2);
        return new EventQueue(
                (namespace, event) -> api.through(slots, namespace).create(ApiResource.EVENTS.path(namespace), event),
                capacity);
    }

    /** @param message already redacted */
    public void post(ResourceRef about, boolean warning, String reason, String message) {
        ObjectNode event = event(warning, reason, message);
        event.putObject("metadata").put("namespace", about.namespace()).put("name", nameAfter(about.name()));
        involve(
                event,
                about.resource().apiVersion(),
                about.resource().kind(),
                about.namespace(),
                about.name(),
                about.uid());
        queue.add(event);
    }

    /**
     * A Warning on a GitSync that is stored in another namespace, for when the GitSync's own takes no new objects. The
     * server allows that only for an Event with the newer fields.
     *
     * @param message already redacted
     */
    public void postIn(String namespace, ResourceRef about, String reason, String message) {
        ObjectNode event = event(true, reason, message)
                .put("eventTime", MICRO_TIME.format(Instant.now()))
                .put("reportingInstance", ApiServer.MANAGER)
                .put("action", reason);
        event.putObject("metadata").put("namespace", namespace).put("name", nameAfter(about.name()));
        involve(
                event,
                about.resource().apiVersion(),
                about.resource().kind(),
                about.namespace(),
                about.name(),
                about.uid());
        queue.add(event);
    }

    /**
     * A Warning on a managed object. The server takes those of cluster-wide objects in the namespace {@code default}.
     *
     * @param message already redacted
     */
    public void warn(ObjectKey object, String apiVersion, String uid, String reason, String message) {
        ObjectNode event = event(true, reason, message);
        event.putObject("metadata")
                .put("namespace", object.namespace().isEmpty() ? "default" : object.namespace())
                .put("name", nameAfter(ApiServer.MANAGER));
        involve(event, apiVersion, object.kind(), object.namespace(), object.name(), uid);
        objectQueue.add(event);
    }

    /** Chosen here and not by the server, so that a request which is sent twice makes one Event. */
    private static String nameAfter(String subject) {
        return subject.substring(0, Math.min(subject.length(), 46)).replace('.', '-') + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    private static ObjectNode event(boolean warning, String reason, String message) {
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
        return event;
    }

    private static void involve(
            ObjectNode event, String apiVersion, String kind, String namespace, String name, String uid) {
        event.putObject("involvedObject")
                .put("apiVersion", apiVersion)
                .put("kind", kind)
                .put("namespace", namespace)
                .put("name", name)
                .put("uid", uid);
    }
}

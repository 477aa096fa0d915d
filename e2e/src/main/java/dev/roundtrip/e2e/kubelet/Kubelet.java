package dev.roundtrip.e2e.kubelet;

import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.e2e.controlplane.Api;
import dev.roundtrip.renderer.manifest.Json;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Binds the Pods of one namespace and sets their status, so that the real controllers do the rest. A Pod that is always
 * restarted turns ready, any other succeeds, and a deleted one goes. A Pod is known by its first container's image.
 */
public final class Kubelet implements AutoCloseable {
    private static final String NODES = "/api/v1/nodes";
    private static final String NODE = "stand-in";

    private final Api api;
    private final String pods;
    private final Set<String> held = new HashSet<>();
    private final Set<String> failing = new HashSet<>();
    private final Map<String, String> imagesByUid = new LinkedHashMap<>();
    private final Thread watcher;
    private volatile boolean closed;

    private Kubelet(Api api, String namespace) {
        this.api = api;
        this.pods = "/api/v1/namespaces/" + namespace + "/pods";
        this.watcher = Thread.ofVirtual().name("kubelet of " + namespace).unstarted(this::watch);
    }

    /** The namespace need not exist yet. */
    public static Kubelet start(Api api, String namespace) {
        register(api);
        var kubelet = new Kubelet(api, namespace);
        kubelet.watcher.start();
        return kubelet;
    }

    /** Pods of this image that have not run yet stay Pending. */
    public synchronized Kubelet hold(String image) {
        held.add(image);
        return this;
    }

    /** Pods of this image that have not run yet fail. If they are always restarted, they go into CrashLoopBackOff. */
    public synchronized Kubelet fail(String image) {
        held.remove(image);
        failing.add(image);
        reconcileAll();
        return this;
    }

    /** Ends {@link #hold} and {@link #fail}. A Pod that has failed for good stays so. */
    public synchronized Kubelet release(String image) {
        held.remove(image);
        failing.remove(image);
        reconcileAll();
        return this;
    }

    /** The image of every Pod so far, held ones too, in the order of their arrival. */
    public synchronized List<String> images() {
        reconcileAll();
        return List.copyOf(imagesByUid.values());
    }

    /** How many Pods of this image there have been. */
    public long count(String image) {
        return images().stream().filter(image::equals).count();
    }

    @Override
    public void close() {
        closed = true;
        watcher.interrupt();
    }

    /** Pods that are bound to no known node would be collected as garbage. */
    private static synchronized void register(Api api) {
        if (api.get(NODES + "/" + NODE).isMissingNode()) {
            ObjectNode node = Json.object();
            node.putObject("metadata").put("name", NODE);
            api.create(NODES, node);
        }
    }

    private void watch() {
        while (!closed) {
            try (Stream<JsonNode> events = api.watch(pods)) {
                events.takeWhile(_ -> !closed).forEach(event -> seen(event.path("object")));
            } catch (UncheckedIOException e) {
                // The control plane has stopped.
                return;
            } catch (IllegalStateException e) {
                if (!closed) {
                    throw e;
                }
            }
        }
    }

    /** Acts on the Pod as it is, since the event may be older than the last write. */
    private synchronized void seen(JsonNode pod) {
        if (pod.has("spec")) {
            imagesByUid.putIfAbsent(ObjectMeta.uid(pod), image(pod));
            reconcile(api.get(path(pod)));
        }
    }

    private void reconcileAll() {
        api.get(pods).path("items").forEach(this::reconcile);
    }

    private void reconcile(JsonNode pod) {
        if (pod.isMissingNode()) {
            return;
        }
        imagesByUid.putIfAbsent(ObjectMeta.uid(pod), image(pod));
        try {
            if (isDeleted(pod)) {
                stop(pod);
            } else if (!PodStatus.hasEnded(pod) && !PodStatus.isReady(pod)) {
                run(pod);
            }
        } catch (IllegalStateException e) {
            JsonNode present = api.get(path(pod));
            if (ObjectMeta.uid(present).equals(ObjectMeta.uid(pod)) && isDeleted(present) == isDeleted(pod)) {
                throw e;
            }
        }
    }

    private void run(JsonNode pod) {
        if (!pod.path("spec").has("nodeName")) {
            ObjectNode binding = Json.object();
            binding.putObject("metadata")
                    .put("name", Json.text(pod, "metadata", "name"))
                    .put("uid", ObjectMeta.uid(pod));
            binding.putObject("target").put("name", NODE);
            api.create(path(pod) + "/binding", binding);
        }
        if (!held.contains(image(pod))) {
            report(pod, failing.contains(image(pod)) ? PodStatus.failing(pod) : PodStatus.working(pod));
        }
    }

    private void stop(JsonNode pod) {
        if (pod.at("/metadata/deletionGracePeriodSeconds").asLong(0) > 0) {
            if (!PodStatus.hasEnded(pod)) {
                report(pod, PodStatus.killed(pod));
            }
            api.delete(path(pod) + "?gracePeriodSeconds=0");
        }
    }

    private void report(JsonNode pod, ObjectNode status) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").put("uid", ObjectMeta.uid(pod));
        api.patch(path(pod) + "/status", "kubelet", patch.set("status", status));
    }

    private String path(JsonNode pod) {
        return pods + "/" + Json.text(pod, "metadata", "name");
    }

    private static boolean isDeleted(JsonNode pod) {
        return pod.path("metadata").has("deletionTimestamp");
    }

    private static String image(JsonNode pod) {
        return Json.text(pod.at("/spec/containers/0"), "image");
    }
}

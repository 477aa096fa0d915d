package dev.roundtrip.e2e.kubelet;

import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The statuses that a kubelet reports. Each depends only on the Pod, so reporting one again changes nothing. */
final class PodStatus {
    private PodStatus() {}

    static boolean hasEnded(JsonNode pod) {
        return List.of("Succeeded", "Failed").contains(Json.text(pod, "status", "phase"));
    }

    static boolean isReady(JsonNode pod) {
        return pod.at("/status/containerStatuses/0/ready").asBoolean(false);
    }

    static ObjectNode working(JsonNode pod) {
        if (!isLongRunning(pod)) {
            return exited(pod, 0);
        }
        ObjectNode state = Json.object();
        state.putObject("running").put("startedAt", created(pod));
        return status(pod, "Running", state);
    }

    static ObjectNode failing(JsonNode pod) {
        if (!isLongRunning(pod)) {
            return exited(pod, 1);
        }
        ObjectNode state = Json.object();
        state.putObject("waiting").put("reason", "CrashLoopBackOff");
        return status(pod, "Running", state);
    }

    static ObjectNode killed(JsonNode pod) {
        return exited(pod, 143);
    }

    private static ObjectNode exited(JsonNode pod, int code) {
        ObjectNode state = Json.object();
        state.putObject("terminated")
                .put("exitCode", code)
                .put("reason", code == 0 ? "Completed" : "Error")
                .put("finishedAt", created(pod));
        return status(pod, code == 0 ? "Succeeded" : "Failed", state);
    }

    private static ObjectNode status(JsonNode pod, String phase, ObjectNode state) {
        boolean ready = state.has("running");
        ObjectNode status = Json.object().put("phase", phase).put("startTime", created(pod));
        for (String type : List.of("PodScheduled", "ContainersReady", "Ready")) {
            status.withArrayProperty("conditions")
                    .addObject()
                    .put("type", type)
                    .put("status", ready || type.equals("PodScheduled") ? "True" : "False")
                    .put("lastTransitionTime", created(pod));
        }
        for (JsonNode container : pod.at("/spec/containers")) {
            status.withArrayProperty("containerStatuses")
                    .addObject()
                    .put("name", Json.text(container, "name"))
                    .put("image", Json.text(container, "image"))
                    .put("ready", ready)
                    .set("state", state);
        }
        return status;
    }

    private static boolean isLongRunning(JsonNode pod) {
        return Json.text(pod, "spec", "restartPolicy").equals("Always");
    }

    private static String created(JsonNode pod) {
        return Json.text(pod, "metadata", "creationTimestamp");
    }
}

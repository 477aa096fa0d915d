package dev.roundtrip.writeback.format;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes from a status the fields that change even when nothing happens, such as heartbeats. */
final class StatusNoise {
    /** The counters here only mirror metadata that {@code live/} leaves out. */
    private static final Set<String> NOISE = Set.of(
            "currentMetrics", "currentCPUUtilizationPercentage", "observedGeneration", "resourceVersion", "uptime");

    private static final Pattern CLOCK_FIELD = Pattern.compile(
            ".*([a-z]Time|[Tt]imestamp|[a-z]At|_at|_time)|last(Seen|Checked|Updated?|Sync(ed)?|Reconciled?)");
    private static final Pattern HEARTBEAT = Pattern.compile("(?i)heartbeat");
    private static final Pattern TIMESTAMP = Pattern.compile(
            "\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z| ?[-+]\\d\\d:?\\d\\d)?( UTC)?( m=[-+][\\d.]+)?");

    private StatusNoise() {}

    static JsonNode strip(JsonNode status) {
        if (status.isObject()) {
            ObjectNode stable = Json.object();
            status.forEachEntry((name, value) -> {
                if (!isNoise(name, value)) {
                    stable.set(name, strip(value));
                }
            });
            return stable;
        }
        if (status.isArray()) {
            return Json.array()
                    .addAll(status.valueStream().map(StatusNoise::strip).toList());
        }
        return status.isString()
                ? Json.string(TIMESTAMP.matcher(status.stringValue()).replaceAll("(time)"))
                : status;
    }

    private static boolean isNoise(String name, JsonNode value) {
        // A CronJob lists the Jobs that run at this moment.
        boolean runningJobs =
                name.equals("active") && Json.text(value.path(0), "kind").equals("Job");
        return runningJobs
                || NOISE.contains(name)
                || HEARTBEAT.matcher(name).find()
                || (!value.isContainer() && CLOCK_FIELD.matcher(name).matches())
                || TIMESTAMP.matcher(Json.text(value)).matches();
    }
}

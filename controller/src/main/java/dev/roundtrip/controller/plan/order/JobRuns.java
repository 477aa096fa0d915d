package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Tells whether creating a deleted Job again would repeat work that is done. */
public final class JobRuns {
    private JobRuns() {}

    public static boolean hasSucceeded(Manifest live) {
        return live.key().is("batch", "Job") && has(live, Set.of("Complete", "SuccessCriteriaMet"));
    }

    public static boolean hasTtl(ObjectState state) {
        return state.seen().tree().path("spec").has("ttlSecondsAfterFinished");
    }

    /**
     * Whether a Job that has gone is to stay gone. One that went while nobody watched is taken to have finished, since
     * running it twice is the worse mistake. One that failed runs again, unless its TTL is what removed it.
     *
     * @param last the Job as it was last seen, or null
     * @param witnessed whether {@code last} is how it was when it went
     */
    public static boolean staysDeleted(ObjectState state, @Nullable Manifest last, boolean witnessed) {
        if (!state.key().is("batch", "Job")) {
            return false;
        }
        if (last != null && has(last, Set.of("Failed"))) {
            return hasTtl(state);
        }
        return last == null || !witnessed || hasSucceeded(last);
    }

    private static boolean has(Manifest job, Set<String> conditions) {
        JsonNode status = job.tree().path("status");
        return status.path("conditions")
                .valueStream()
                .anyMatch(condition -> conditions.contains(Json.text(condition, "type"))
                        && Json.text(condition, "status").equals("True"));
    }
}

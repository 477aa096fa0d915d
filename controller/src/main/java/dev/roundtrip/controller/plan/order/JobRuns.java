package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.health.HealthRules;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.Manifest;
import org.jspecify.annotations.Nullable;

/** Decides whether re-creating a deleted Job would repeat finished work. */
public final class JobRuns {
    private JobRuns() {}

    public static boolean hasSucceeded(Manifest live) {
        return live.key().is("batch", "Job") && has(live, "Complete", "SuccessCriteriaMet");
    }

    public static boolean hasTtl(ObjectState state) {
        return state.seen().tree().path("spec").has("ttlSecondsAfterFinished");
    }

    /**
     * Whether a deleted Job should not be re-created. If the deletion was not observed, the Job is assumed to have
     * finished, because running it twice is the worse mistake. A failed Job runs again, unless its TTL deleted it.
     *
     * @param last the Job as it was last seen, or null
     * @param witnessed whether {@code last} is its state at the time of deletion
     */
    public static boolean staysDeleted(ObjectState state, @Nullable Manifest last, boolean witnessed) {
        if (!state.key().is("batch", "Job")) {
            return false;
        }
        if (last != null && has(last, "Failed")) {
            return hasTtl(state);
        }
        return last == null || !witnessed || hasSucceeded(last);
    }

    private static boolean has(Manifest job, String... conditions) {
        return HealthRules.hasCondition(job.tree().path("status"), conditions);
    }
}

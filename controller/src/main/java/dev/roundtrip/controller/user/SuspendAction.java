package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;

/** Suspends and resumes a GitSync, and waits until the controller has acted on that. */
public record SuspendAction(ClusterClient cluster, GitSync sync, ControllerWaiter waiting) {
    /** The controller answers once the writes of a deploy under way have ended. */
    public ActionResult suspend() throws InterruptedException {
        GitSync after =
                cluster.patch(sync, Json.object().set("spec", Json.object().put("suspend", true)));
        return waiting.awaitPause(
                "The suspension of " + subject(), after, now -> isObserved(after, now), subject() + " is suspended");
    }

    /** Also ends a rollback, and reports the deploy that follows. */
    public ActionResult resume() throws InterruptedException {
        GitSync after = Rollbacks.resume(cluster.api(), sync);
        GitSync answered = waiting.effectOf("The request to resume", after, now -> isObserved(after, now));
        if (answered.spec().suspend() || answered.spec().rollback().isPresent()) {
            throw new Failure(
                    subject() + " was suspended or rolled back again meanwhile. See " + CommandHint.of(sync, "status"));
        }
        String unpinned = sync.spec()
                .rollback()
                .map(pin -> ", no longer pinned to " + pin)
                .orElse("");
        return DeployOutcome.report(subject() + " is resumed" + unpinned + ", and", answered);
    }

    /** Whether the status is about the spec that was {@code written}, or a later one. */
    static boolean isObserved(GitSync written, GitSync now) {
        return now.status().observedGeneration() >= written.generation();
    }

    private String subject() {
        return "GitSync " + sync.id();
    }
}

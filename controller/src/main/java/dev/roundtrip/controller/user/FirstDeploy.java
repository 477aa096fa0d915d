package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;

/** Tells how a GitSync that has just been created is getting on. Creating it has succeeded whatever the answer is. */
public record FirstDeploy(GitSync sync, ControllerWaiter waiting) {
    public ActionResult await() throws InterruptedException {
        ActionResult created = ActionResult.of("GitSync " + sync.id() + " is created");
        ControllerWaiter.End end = waiting.until(sync, now -> SuspendAction.isObserved(sync, now));
        if (end.silence().isPresent()) {
            return created.withWarning(end.silence().get() + ". It is not deployed yet. To wait for that, run "
                    + CommandHint.of(sync, "sync", "--wait"));
        }
        DeployOutcome outcome = DeployOutcome.of(end.sync());
        return outcome.state() == DeployOutcome.State.FAILED
                ? created.withWarning("it is not deployed: " + outcome.detail())
                : DeployOutcome.report(created.message() + ", and", end.sync());
    }
}

package dev.roundtrip.controller.user;

import static dev.roundtrip.controller.user.ControllerWaiter.isObserved;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;

/** Reports on the first deploy of a new GitSync. A failed deploy is only a warning, since the GitSync was created. */
public record FirstDeploy(GitSync sync, ControllerWaiter waiter) {
    public ActionResult await() throws InterruptedException {
        ActionResult created = ActionResult.of("GitSync " + sync.id() + " is created");
        ControllerWaiter.End end = waiter.until(sync, now -> isObserved(sync, now));
        if (!end.answered()) {
            return created.withWarning(end.cause() + ". It is not deployed yet. To wait for that, run "
                    + CommandHint.of(sync, "sync", "--wait"));
        }
        DeployOutcome outcome = DeployOutcome.of(end.sync());
        return outcome.state() == DeployOutcome.State.FAILED
                ? created.withWarning("it is not deployed: " + outcome.detail())
                : DeployOutcome.report(created.message() + ", and", end.sync());
    }
}

package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Hint;

/** Tells how a GitSync that has just been created is getting on. Creating it has succeeded whatever the answer is. */
public record FirstDeploy(GitSync sync, Waiting waiting) {
    public Result await() throws InterruptedException {
        Result created = Result.of("GitSync " + sync.id() + " is created");
        Waiting.End end = waiting.until(sync, now -> Switches.hasSeen(sync, now));
        if (end.silence().isPresent()) {
            return created.butNote(end.silence().get() + ". It is not deployed yet. To wait for that, run "
                    + Hint.of(sync, "sync", "--wait"));
        }
        DeployOutcome outcome = DeployOutcome.of(end.sync());
        return outcome.state() == DeployOutcome.State.FAILED
                ? created.butNote("it is not deployed: " + outcome.detail())
                : DeployOutcome.report(created.message() + ", and", end.sync());
    }
}

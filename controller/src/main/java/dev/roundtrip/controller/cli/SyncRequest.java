package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.Reason;
import java.time.Duration;
import java.util.Optional;

/** Reads from a GitSync what became of one request to sync. */
record SyncRequest(String token) {
    boolean isOver(GitSync sync) {
        return verdict(sync).isPresent();
    }

    /** @throws Failure unless the GitSync is ready */
    String report(GitSync sync, Duration waited) {
        String subject = "GitSync " + sync.id();
        Condition ready = verdict(sync)
                .orElseThrow(() -> new Failure(
                        subject + " is not ready after " + Durations.print(waited) + ": " + obstacle(sync)));
        if (ready.status() != Condition.Status.TRUE) {
            throw new Failure(subject + " is not ready: " + ready.reason() + ": " + ready.message());
        }
        return subject + " is ready: " + ready.message();
    }

    /** Ready, once it is about this request and the present spec, and is more than progress. */
    private Optional<Condition> verdict(GitSync sync) {
        return sync.status()
                .condition(ConditionType.READY)
                .filter(_ -> isHandled(sync) && sync.status().observedGeneration() == sync.generation())
                .filter(ready -> !ready.reason().equals(Reason.PROGRESSING.toString()));
    }

    /** Someone else's later request replaces this one, and answers for it. */
    private boolean isHandled(GitSync sync) {
        return sync.status().lastHandledSync().equals(token)
                || sync.status().lastHandledSync().equals(sync.annotations().get(Markers.SYNC_REQUESTED));
    }

    private String obstacle(GitSync sync) {
        return sync.status()
                .condition(ConditionType.READY)
                .filter(ready -> isHandled(sync) || ready.reason().equals(Reason.PROGRESSING.toString()))
                .map(ready -> ready.message() + ". See roundtrip status " + sync.name())
                .orElse("the controller has not answered. Check that it is running, or give a longer --timeout");
    }
}

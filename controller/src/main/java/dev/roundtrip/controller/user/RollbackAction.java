package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.api.spec.Rollback;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.git.GitException;
import dev.roundtrip.writeback.model.FieldRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Pins a GitSync to an earlier deploy and waits until that is applied. A pin that is refused outright is taken back. */
public record RollbackAction(ClusterClient cluster, GitSync before, ControllerWaiter waiting) {
    /** The controller has turned the revision down before writing anything. */
    private static final Set<String> UNFIT = Set.of("Unverified", "RenderFailed", "EmptyRender");

    /** Also ends a suspension. With neither a revision nor a chart's version, it goes to the previous deploy. */
    public ActionResult to(String revision, String chartVersion)
            throws IOException, GitException, InterruptedException {
        if (revision.isEmpty() && chartVersion.isEmpty()) {
            return to(Rollbacks.previous(before));
        }
        Rollback pin;
        try (SourceCommits commits = new SourceCommits(cluster, before)) {
            pin = Rollbacks.named(before, revision, chartVersion, commits);
        }
        return to(pin);
    }

    private ActionResult to(Rollback pin) throws InterruptedException {
        ControllerWaiter.requireNotDeleting(before);
        waiting.requireController(before);
        GitSync pinned = Rollbacks.pin(cluster.api(), before, pin);
        ControllerWaiter.End end = waiting.until(
                pinned,
                now -> SuspendAction.isObserved(pinned, now)
                        && (isOverruled(pinned, now)
                                || DeployOutcome.of(now).state() != DeployOutcome.State.UNDER_WAY));
        GitSync after = end.sync();
        if (isOverruled(pinned, after)) {
            throw new Failure(subject() + " was suspended, resumed or pinned again by someone else meanwhile. See "
                    + CommandHint.of(before, "status"));
        }
        if (end.silence().isEmpty()) {
            return report(after, pin);
        }
        if (end.unserved() && !SuspendAction.isObserved(pinned, after)) {
            Rollbacks.withdraw(cluster.api(), before);
            throw new Failure(end.silence().get() + ". The rollback is taken back. Start it, and try again");
        }
        if (end.ending() == ControllerWaiter.Ending.BLOCKED) {
            throw new Failure(end.silence().get() + ". Whether the rollback to " + pin
                    + " is applied is not known, and the pin stays. See " + CommandHint.of(before, "status"));
        }
        if (SuspendAction.isObserved(pinned, after) && !end.unserved()) {
            throw staysPinned(
                    pin,
                    "after " + Durations.print(waiting.timeout()) + " the deploy is still under way: "
                            + DeployOutcome.of(after).detail());
        }
        // A part may have been applied. Taking the pin back would deploy the bad commit over that.
        throw staysPinned(pin, end.silence().get());
    }

    private static boolean isOverruled(GitSync pinned, GitSync now) {
        return now.spec().suspend()
                || !now.spec().rollback().equals(pinned.spec().rollback());
    }

    private ActionResult report(GitSync after, Rollback pin) {
        Optional<Condition> unfit = DeployOutcome.obstacle(after)
                .filter(obstacle ->
                        UNFIT.contains(obstacle.reason()) || obstacle.message().contains(Outcome.NOTHING_WRITTEN));
        if (unfit.isPresent()) {
            Rollbacks.withdraw(cluster.api(), before);
            throw new Failure(pin + " cannot be deployed, so " + subject() + " is left as it was: "
                    + unfit.get().message());
        }
        DeployOutcome outcome = DeployOutcome.of(after);
        if (outcome.state() == DeployOutcome.State.FAILED
                || !after.status().appliedRevision().equals(pin.commit())) {
            throw staysPinned(pin, outcome.detail());
        }
        Optional<String> caveat = Rollbacks.caveat(after, pin);
        boolean unchanged = caveat.isEmpty()
                && Rollbacks.isRunning(before, pin)
                && after.status().history().equals(before.status().history());
        ActionResult done = ActionResult.of(subject()
                + (unchanged ? " was already running " : " is rolled back to ") + pin
                + (caveat.isPresent() ? " in part" : "") + ", and stays there until "
                + CommandHint.of(before, "resume"));
        List<String> notes = new ArrayList<>(caveat.stream().toList());
        if (unchanged && before.spec().rollback().isEmpty()) {
            notes.add("nothing is taken back. For an earlier deploy, give COMMIT:INPUTS from "
                    + CommandHint.of(before, "log", "--revisions"));
        }
        if (after.status().kept().stream().anyMatch(field -> field.outcome().equals(FieldRecord.HELD))) {
            notes.add("changes by hand that are on hold stay as they are. See " + CommandHint.of(before, "status"));
        }
        if (outcome.state() != DeployOutcome.State.APPLIED) {
            notes.add(outcome.detail());
        }
        after.status().notices().stream()
                .filter(notice -> notice.endsWith(DeployInputs.EARLIER_VALUES))
                .forEach(notes::add);
        return notes.isEmpty() ? done : done.withWarning(String.join(". ", notes));
    }

    private Failure staysPinned(Rollback pin, String why) {
        return new Failure(subject() + " has not applied the rollback to " + pin + ": " + why
                + ". The pin stays, so it is applied as soon as it can be, and newer commits stay out. To end it, run "
                + CommandHint.of(before, "resume"));
    }

    private String subject() {
        return "GitSync " + before.id();
    }
}

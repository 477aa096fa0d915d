package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Rollback;
import dev.roundtrip.git.GitException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Pins a GitSync to an earlier deploy and sees what the controller makes of it. A pin that cannot be deployed is withdrawn. */
public record RollingBack(Cluster cluster, GitSync before) {
    /**
     * @param warning what is amiss although the revision is applied
     * @param waitsFor what the deploy is waiting for, while it is under way
     */
    public record Result(String message, Optional<String> warning, Optional<String> waitsFor) {}

    /** The controller has turned the revision down before writing anything. */
    private static final Set<String> UNFIT = Set.of("Unverified", "RenderFailed", "EmptyRender");

    private static final Set<String> WAITING = Set.of("Progressing", "DependencyNotReady");

    /** Also ends a suspension. With neither a revision nor a chart's version, it goes to the previous deploy. */
    public Result to(String revision, String chartVersion, Duration timeout)
            throws IOException, GitException, InterruptedException {
        Rollback pin = revision.isEmpty() && chartVersion.isEmpty()
                ? Rollbacks.previous(before)
                : Rollbacks.named(before, revision, chartVersion, new SourceCommits(cluster, before));
        long generation = Rollbacks.pin(cluster.api(), before, pin).generation();
        GitSync after = Cluster.poll(
                () -> cluster.gitSync(before.name()),
                sync -> sync.status().observedGeneration() >= generation,
                timeout);
        if (after.status().observedGeneration() < generation) {
            throw new Failure("GitSync " + before.id() + " is pinned to " + pin
                    + ", but the controller has not answered yet. See roundtrip status " + before.name());
        }
        return report(after, pin);
    }

    private Result report(GitSync after, Rollback pin) {
        String subject = "GitSync " + after.id();
        String until = " until roundtrip resume " + after.name();
        String done = subject + " is rolled back to " + pin + ", and stays there" + until;
        Condition obstacle = Stream.of(ConditionType.FETCHED, ConditionType.APPLIED)
                .map(after.status()::condition)
                .flatMap(Optional::stream)
                .filter(condition -> condition.status() != Condition.Status.TRUE)
                .findFirst()
                .orElse(null);
        if (obstacle == null) {
            return new Result(done, Optional.empty(), Optional.empty());
        }
        if (UNFIT.contains(obstacle.reason())) {
            Rollbacks.withdraw(cluster.api(), before);
            throw new Failure(pin + " cannot be deployed, so " + subject + " is left as it was: " + obstacle.message());
        }
        if (WAITING.contains(obstacle.reason())) {
            return new Result(
                    subject + " is rolling back to " + pin + ", and stays there" + until,
                    Optional.empty(),
                    Optional.of(obstacle.message()));
        }
        String why = obstacle.reason() + ": " + obstacle.message();
        if (!after.status().appliedRevision().equals(pin.commit())) {
            throw new Failure(subject + " is pinned to " + pin + until + ", but has not applied it: " + why);
        }
        return new Result(done, Optional.of(why), Optional.empty());
    }
}

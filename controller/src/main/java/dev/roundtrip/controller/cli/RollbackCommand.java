package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Rollback;
import dev.roundtrip.controller.sync.Rollbacks;
import dev.roundtrip.git.GitException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rollback",
        description = "Deploy an earlier commit and its chart version, and stay there until resume.",
        footer = {"", "Examples:", "  roundtrip rollback shop", "  roundtrip rollback shop 3f2a9c1"})
final class RollbackCommand implements Callable<Integer> {
    /** The controller has turned the revision down before writing anything. */
    private static final Set<String> UNFIT = Set.of("Unverified", "RenderFailed", "EmptyRender");

    private static final Set<String> WAITING = Set.of("Progressing", "DependencyNotReady");

    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "REV",
            description = "A commit, tag or branch. Default: the previous deploy in roundtrip log NAME --revisions.")
    private @Nullable String revision;

    @Option(
            names = "--chart-version",
            paramLabel = "VERSION",
            description = "This version of the chart in spec.helm.chart. Default: the one that went with REV.")
    private String chartVersion = "";

    @Option(names = "--unsuspend", description = "End a suspension too, so that the rollback is applied.")
    private boolean unsuspend;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the controller's answer. Default: 1m.")
    private Duration timeout = Duration.ofMinutes(1);

    RollbackCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, GitException, InterruptedException {
        if (revision != null && revision.isBlank()) {
            throw new Failure("REV is empty. Leave it out for the previous deploy");
        }
        try (Cluster cluster = invocation.connect()) {
            GitSync before = cluster.gitSync(name);
            if (before.spec().suspend() && !unsuspend) {
                throw new Failure("GitSync " + before.id()
                        + " is suspended, so nothing would be applied. Add --unsuspend, which also undoes drift again");
            }
            Rollback pin = revision == null && chartVersion.isEmpty()
                    ? Rollbacks.previous(before)
                    : Rollbacks.named(
                            before, revision == null ? "" : revision, chartVersion, new SourceCommits(cluster, before));
            long generation = Rollbacks.pin(cluster.api(), before, pin).generation();
            GitSync after = Cluster.poll(
                    () -> cluster.gitSync(name), sync -> sync.status().observedGeneration() >= generation, timeout);
            if (after.status().observedGeneration() < generation) {
                throw new Failure("GitSync " + before.id() + " is pinned to " + pin
                        + ", but the controller has not answered yet. See roundtrip status " + name);
            }
            invocation.terminal().line(report(cluster, before, after, pin));
            return 0;
        }
    }

    private String report(Cluster cluster, GitSync before, GitSync after, Rollback pin) {
        String subject = "GitSync " + after.id();
        String until = " until roundtrip resume " + name;
        Condition obstacle = Stream.of(ConditionType.FETCHED, ConditionType.APPLIED)
                .map(after.status()::condition)
                .flatMap(Optional::stream)
                .filter(condition -> condition.status() != Condition.Status.TRUE)
                .findFirst()
                .orElse(null);
        if (obstacle != null && UNFIT.contains(obstacle.reason())) {
            Rollbacks.withdraw(cluster.api(), before);
            throw new Failure(pin + " cannot be deployed, so " + subject + " is left as it was: " + obstacle.message());
        }
        if (obstacle != null && !WAITING.contains(obstacle.reason())) {
            String why = obstacle.reason() + ": " + obstacle.message();
            if (!after.status().appliedRevision().equals(pin.commit())) {
                throw new Failure(subject + " is pinned to " + pin + until + ", but has not applied it: " + why);
            }
            invocation.terminal().warning(why);
        } else if (obstacle != null) {
            invocation.terminal().notice(obstacle.message());
            return subject + " is rolling back to " + pin + ", and stays there" + until;
        }
        return subject + " is rolled back to " + pin + ", and stays there" + until;
    }
}

package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Ready from being True unless this loop has compared the cluster with the present spec and the newest commit,
 * and can still see the cluster. A Ready that is True already gets a short grace, so that a restart, or a commit that
 * changes nothing, costs no write. One that is not True gets none.
 */
public final class ReadyGuard {
    private static final Duration AFTER_START = Duration.ofSeconds(20);
    private static final Duration AFTER_NEW_SPEC = Duration.ofSeconds(1);
    private static final Duration AFTER_NEW_COMMIT = Duration.ofSeconds(20);

    /** Outlasts the restart of an API server. */
    private static final Duration WITHOUT_WATCH = Duration.ofSeconds(10);

    private final LongSupplier nanos;
    private final Consumer<Duration> lookAgainIn;

    /** When the grace of each broken watch ends, and what to say then. */
    private final Map<String, Doubt> watches = new TreeMap<>();

    private @Nullable Doubt spec;
    private @Nullable Doubt commit;
    private long generation;
    private String revision = "";
    private String stuck = "";

    private record Doubt(long graceEnds, Outcome outcome) {}

    /**
     * @param outdated whether the status says Ready of an earlier spec
     * @param lookAgainIn told how soon time alone changes the {@link #objection}
     */
    ReadyGuard(long generation, boolean outdated, LongSupplier nanos, Consumer<Duration> lookAgainIn) {
        this.nanos = nanos;
        this.lookAgainIn = lookAgainIn;
        this.generation = generation;
        Duration grace = outdated ? AFTER_NEW_SPEC : AFTER_START;
        this.spec = pending(grace, "The controller has not compared the cluster with Git since it started");
        lookAgainIn.accept(grace);
    }

    public void specChanged(long newGeneration, boolean deleting) {
        if (newGeneration == generation) {
            return;
        }
        generation = newGeneration;
        Doubt now = pending(
                AFTER_NEW_SPEC, deleting ? "Being deleted" : "The cluster has not been compared with the new spec yet");
        spec = spec != null && spec.graceEnds() - now.graceEnds() < 0
                ? new Doubt(spec.graceEnds(), now.outcome())
                : now;
    }

    public void fetched(String newRevision) {
        if (!newRevision.equals(revision)) {
            revision = newRevision;
            commit = commit != null ? commit : newCommit();
        }
    }

    /** An attempt has ended. While attempts keep up with commits, each gets the whole grace. */
    void compared(long withGeneration, String withRevision) {
        spec = withGeneration == generation ? null : spec;
        commit = withRevision.equals(revision) ? null : newCommit();
    }

    public void watchBroke(String scope, String message) {
        Doubt before = watches.get(scope);
        watches.put(
                scope,
                new Doubt(
                        before == null ? nanos.getAsLong() + WITHOUT_WATCH.toNanos() : before.graceEnds(),
                        Outcome.unknown(Reason.WATCH_FAILED, message)));
    }

    public void watchEnded(String scope) {
        watches.remove(scope);
    }

    /** @param message the empty string once the loop gets on again */
    public void setStuck(String message) {
        stuck = message;
    }

    /**
     * What Ready is to say instead, if anything.
     *
     * @param ready what the other conditions make of it
     * @param written what the status says now
     */
    Optional<Outcome> objection(Outcome ready, Optional<Outcome> written) {
        if (!stuck.isEmpty()) {
            return Optional.of(Outcome.failed(Reason.INTERNAL_ERROR, stuck));
        }
        if (!ready.isTrue()) {
            return Optional.empty();
        }
        boolean hasGrace = written.filter(Outcome::isTrue).isPresent();
        if (spec != null && !hasGrace) {
            // The report of a loop that died stays until its successor has compared.
            return Optional.of(
                    written.filter(old -> old.reason() == Reason.INTERNAL_ERROR).orElse(spec.outcome()));
        }
        long now = nanos.getAsLong();
        Optional<Doubt> first = Stream.concat(watches.values().stream(), Stream.of(spec, commit))
                .filter(Objects::nonNull)
                .min(Comparator.comparingLong(doubt -> doubt.graceEnds() - now));
        if (first.isEmpty() || first.get().graceEnds() - now <= 0) {
            return first.map(Doubt::outcome);
        }
        lookAgainIn.accept(Duration.ofNanos(first.get().graceEnds() - now));
        // Progressing, since a command that waits would take any other reason for a failure.
        return first.filter(_ -> !hasGrace)
                .map(doubt ->
                        Outcome.unknown(Reason.PROGRESSING, doubt.outcome().message()));
    }

    private Doubt newCommit() {
        return pending(AFTER_NEW_COMMIT, "The cluster has not been compared with the newest commit yet");
    }

    private Doubt pending(Duration grace, String message) {
        return new Doubt(nanos.getAsLong() + grace.toNanos(), Outcome.unknown(Reason.PROGRESSING, message));
    }
}

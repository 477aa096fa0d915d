package dev.roundtrip.controller.fleet;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.SourceSpec;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.git.Revision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Which GitSyncs are applied and healthy, for those that depend on them. */
public final class Dependencies {
    /**
     * @param parked whether it is suspended or rolled back, and so takes no new commits
     * @param obstacle why it is not ready, or the empty string
     */
    private record Standing(
            List<String> dependsOn, SourceSpec source, String revision, boolean parked, String obstacle) {}

    private final Map<String, Standing> standings = new HashMap<>();
    private final Map<String, Runnable> waiting = new HashMap<>();

    public static List<String> of(GitSync sync) {
        return sync.dependencies().stream()
                .map(each -> each.namespace() + "/" + each.name())
                .toList();
    }

    /** @param checked false while the status is only what the last run left */
    public synchronized void publish(GitSync sync, GitSyncStatus status, boolean checked) {
        String obstacle = obstacle(sync, status);
        Standing now = new Standing(
                of(sync),
                sync.spec().source(),
                status.appliedRevision(),
                sync.spec().suspend() || sync.spec().rollback().isPresent(),
                obstacle.isEmpty() && !checked ? "is starting" : obstacle);
        if (!now.equals(standings.put(sync.id(), now))) {
            wakeThoseBehind(sync.id());
        }
    }

    public synchronized void remove(String sync) {
        standings.remove(sync);
        waiting.remove(sync);
        wakeThoseBehind(sync);
    }

    /**
     * Why a GitSync may not deploy a commit yet. If there is a reason, {@code wake} runs when it may have changed.
     *
     * @param readable the GitSyncs of which the reason may say more than that they are not ready
     */
    public synchronized Optional<String> check(
            GitSync sync, String revision, Predicate<String> readable, Runnable wake) {
        Optional<String> obstacle = cycle(sync.id(), of(sync), new ArrayList<>(List.of(sync.id())), new HashSet<>())
                .map(chain -> chain.stream()
                        .map(link -> readable.test(link) || of(sync).contains(link) ? link : "another")
                        .toList())
                .map(chain ->
                        "spec.dependsOn forms a cycle: " + String.join(" -> ", chain) + ". Remove one of these links")
                .or(() -> of(sync).stream()
                        .flatMap(other ->
                                obstacle(sync, other, revision)
                                        .map(why -> readable.test(other) ? why : opaque(other))
                                        .stream())
                        .findFirst());
        waiting.compute(sync.id(), (_, _) -> obstacle.isPresent() ? wake : null);
        return obstacle;
    }

    private static String opaque(String other) {
        return "Waiting for GitSync " + other + ", which is missing or not ready. Ask whoever may read it";
    }

    private Optional<String> obstacle(GitSync sync, String other, String revision) {
        Standing standing = standings.get(other);
        if (standing == null) {
            return Optional.of(
                    "Waiting for GitSync " + other + ", which does not exist: create it, or correct spec.dependsOn");
        }
        SourceSpec source = sync.spec().source();
        boolean sameCommits = !standing.parked()
                && sync.spec().rollback().isEmpty()
                && standing.source().ref().equals(source.ref())
                && RepositoryUrl.identity(standing.source().url()).equals(RepositoryUrl.identity(source.url()));
        String why = standing.obstacle().isEmpty()
                        && sameCommits
                        && !standing.revision().equals(revision)
                ? "has not applied " + Revision.shortId(revision) + " yet"
                : standing.obstacle();
        return why.isEmpty() ? Optional.empty() : Optional.of("Waiting for GitSync " + other + ", which " + why);
    }

    /** A conflict or a prune that waits leaves the rest of the commit applied, so neither blocks. */
    private static String obstacle(GitSync sync, GitSyncStatus status) {
        Map<ConditionType, Outcome> outcomes = Conditions.outcomesOf(status);
        Outcome applied = outcomes.get(ConditionType.APPLIED);
        Outcome healthy = outcomes.get(ConditionType.HEALTHY);
        if (applied == null || healthy == null || status.observedGeneration() != sync.generation()) {
            return "has not been applied yet";
        }
        // Without a loop or a watch, the other conditions may be out of date.
        Optional<Reason> blind = status.condition(ConditionType.READY)
                .flatMap(Condition::outcome)
                .map(Outcome::reason)
                .filter(reason -> reason == Reason.INTERNAL_ERROR || reason == Reason.WATCH_FAILED);
        if (blind.isPresent()) {
            return "is not ready: " + blind.get();
        }
        boolean pruneWaits = applied.reason() == Reason.AWAITING_APPROVAL
                && status.unappliedRevision().isEmpty();
        if (!applied.isTrue() && applied.reason() != Reason.FIELD_CONFLICT && !pruneWaits) {
            return "is not applied: " + applied.reason();
        }
        return healthy.isTrue() ? "" : "is not healthy: " + healthy.reason();
    }

    private Optional<List<String>> cycle(String start, List<String> next, List<String> chain, Set<String> seen) {
        for (String other : next) {
            chain.add(other);
            Standing standing = standings.get(other);
            if (other.equals(start)
                    || (standing != null
                            && seen.add(other)
                            && cycle(start, standing.dependsOn(), chain, seen).isPresent())) {
                return Optional.of(chain);
            }
            chain.removeLast();
        }
        return Optional.empty();
    }

    /** Those further behind hear of it when the one in between reports something new. */
    private void wakeThoseBehind(String sync) {
        waiting.forEach((waiter, wake) -> {
            Standing standing = standings.get(waiter);
            if (standing == null || standing.dependsOn().contains(sync) || waiter.equals(sync)) {
                wake.run();
            }
        });
    }
}

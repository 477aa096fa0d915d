package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What is to be said of a commit.
 *
 * @param description already redacted
 */
public record CommitOutcome(State state, String reason, String description) {
    public enum State {
        PENDING,
        SUCCESS,
        FAILURE,
        ERROR;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final CommitOutcome DEPLOYING =
            new CommitOutcome(State.PENDING, Reason.PROGRESSING.toString(), "Deploying");

    /**
     * Neither fetching nor recording counts, since their failures are not the commit's.
     *
     * @param tried whether an attempt at the commit has ended. Before that, a failure in the status is an earlier one's
     */
    public static CommitOutcome of(String commit, boolean tried, GitSyncStatus status) {
        Map<ConditionType, Outcome> outcomes = Conditions.outcomesOf(status);
        Outcome applied = outcomes.get(ConditionType.APPLIED);
        Outcome last = applied != null && applied.isTrue() ? outcomes.get(ConditionType.HEALTHY) : applied;
        if (last != null && last.isTrue() && status.appliedRevision().equals(commit)) {
            return new CommitOutcome(State.SUCCESS, Reason.SUCCEEDED.toString(), "Deployed and healthy");
        }
        if (!tried || last == null || !last.isFalse() || last.reason() == Reason.PROGRESSING) {
            return DEPLOYING;
        }
        return blockedBy(last);
    }

    public static CommitOutcome blockedBy(Outcome obstacle) {
        return new CommitOutcome(
                Set.of(Reason.DEPENDENCY_NOT_READY, Reason.AWAITING_APPROVAL).contains(obstacle.reason())
                        ? State.PENDING
                        : State.FAILURE,
                obstacle.reason().toString(),
                obstacle.reason() + ": " + obstacle.message());
    }

    /** The APIs have no neutral ending, and a status left pending would say that the deploy goes on. */
    public static CommitOutcome superseded(String byCommit) {
        return new CommitOutcome(State.ERROR, "Superseded", "Superseded by " + byCommit + " before it was healthy");
    }

    public boolean isPending() {
        return state == State.PENDING;
    }
}

package dev.roundtrip.controller.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.renderer.manifest.Json;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class CommitOutcomeTest {
    private static final CommitOutcome PENDING = new CommitOutcome(CommitOutcome.State.PENDING, "Progressing", "");
    private static final CommitOutcome SUCCESS = new CommitOutcome(CommitOutcome.State.SUCCESS, "Succeeded", "");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            new | true  | True Succeeded           | True Succeeded    | success Succeeded
            old | false | True Succeeded           | True Succeeded    | pending Progressing
            old | false | False RenderFailed       | True Succeeded    | pending Progressing
            old | false | True Succeeded           | False Degraded    | pending Progressing
            old | true  | False RenderFailed       | True Succeeded    | failure RenderFailed
            old | true  | Unknown Progressing      | False Degraded    | pending Progressing
            old | true  | False DependencyNotReady | True Succeeded    | pending DependencyNotReady
            new | true  | True Succeeded           | False Progressing | pending Progressing
            new | true  | True Succeeded           | False Degraded    | failure Degraded
            new | true  | False FieldConflict      | True Succeeded    | failure FieldConflict
            """)
    void aCommitAnswersOnlyForItsOwnDeploy(
            String revision, boolean tried, String applied, String healthy, String expected) {
        ObjectNode status = Json.object().put("appliedRevision", revision);
        ArrayNode conditions = status.putArray("conditions");
        Map.of(
                        "Applied",
                        applied,
                        "Healthy",
                        healthy,
                        "Fetched",
                        "False SourceUnavailable",
                        "Recorded",
                        "False PushFailed")
                .forEach((type, words) -> conditions
                        .addObject()
                        .put("type", type)
                        .put("status", words.split(" ", 2)[0])
                        .put("reason", words.split(" ", 2)[1]));

        assertThat(PostedStatuses.line("new", CommitOutcome.of("new", tried, GitSyncStatus.read(status))))
                .isEqualTo("new " + expected);
    }

    @Test
    void anAppThatFlapsSaysEachThingOnce() {
        PostedStatuses posted = new PostedStatuses();
        CommitOutcome waiting = CommitOutcome.blockedBy(Outcome.failed(Reason.DEPENDENCY_NOT_READY, ""));
        Stream<CommitOutcome> news = Stream.of(
                        PENDING,
                        PENDING,
                        failure(Reason.DEGRADED, "once"),
                        waiting,
                        failure(Reason.DEGRADED, "twice"),
                        SUCCESS,
                        failure(Reason.CONTESTED, "later"))
                .filter(outcome -> {
                    boolean isNews = posted.shouldPost("abc", outcome);
                    posted.add("abc", outcome);
                    return isNews;
                });

        assertThat(news).containsExactly(PENDING, failure(Reason.DEGRADED, "once"), SUCCESS);
    }

    @Test
    void aRestartRemembersTheLastLine() {
        PostedStatuses posted = new PostedStatuses();

        assertThat(posted.restore("../x success Succeeded")).isEmpty();
        assertThat(posted.restore(PostedStatuses.line("abc", SUCCESS))).contains("abc");
        assertThat(posted.shouldPost("abc", PENDING)).isFalse();
        assertThat(posted.shouldPost("def", PENDING)).isTrue();
    }

    private static CommitOutcome failure(Reason reason, String message) {
        return CommitOutcome.blockedBy(Outcome.failed(reason, message));
    }
}

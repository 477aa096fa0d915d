package dev.roundtrip.controller.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.GitSyncStatus;
import dev.roundtrip.controller.api.Outcome;
import dev.roundtrip.controller.api.Reason;
import dev.roundtrip.renderer.manifest.Json;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class VerdictTest {
    private static final Verdict PENDING = new Verdict(Verdict.State.PENDING, "Progressing", "");
    private static final Verdict SUCCESS = new Verdict(Verdict.State.SUCCESS, "Succeeded", "");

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
            String revision, boolean tried, String applied, String healthy, String said) {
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

        assertThat(Said.line("new", Verdict.of("new", tried, GitSyncStatus.read(status))))
                .isEqualTo("new " + said);
    }

    @Test
    void anAppThatFlapsSaysEachThingOnce() {
        Said said = new Said();
        Verdict waiting = Verdict.against(Outcome.failed(Reason.DEPENDENCY_NOT_READY, ""));
        Stream<Verdict> news = Stream.of(
                        PENDING,
                        PENDING,
                        failure(Reason.DEGRADED, "once"),
                        waiting,
                        failure(Reason.DEGRADED, "twice"),
                        SUCCESS,
                        failure(Reason.CONTESTED, "later"))
                .filter(verdict -> {
                    boolean isNews = said.isNews("abc", verdict);
                    said.add("abc", verdict);
                    return isNews;
                });

        assertThat(news).containsExactly(PENDING, failure(Reason.DEGRADED, "once"), SUCCESS);
    }

    @Test
    void aRestartRemembersTheLastLine() {
        Said said = new Said();

        assertThat(said.restore("../x success Succeeded")).isEmpty();
        assertThat(said.restore(Said.line("abc", SUCCESS))).contains("abc");
        assertThat(said.isNews("abc", PENDING)).isFalse();
        assertThat(said.isNews("def", PENDING)).isTrue();
    }

    private static Verdict failure(Reason reason, String message) {
        return Verdict.against(Outcome.failed(reason, message));
    }
}

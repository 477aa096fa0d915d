package dev.roundtrip.controller.user;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeployOutcomeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            True  | True    | Succeeded     | pin | ''  | 2 | APPLIED        | true
            True  | True    | Succeeded     | bad | ''  | 1 | APPLIED        | false
            True  | False   | FieldConflict | pin | ''  | 2 | PARTLY_APPLIED | true
            True  | False   | OwnedByOther  | bad | pin | 2 | FAILED         | false
            True  | False   | ApplyFailed   | pin | pin | 2 | FAILED         | false
            True  | False   | Drifted       | bad | ''  | 2 | FAILED         | false
            True  | Unknown | Progressing   | bad | pin | 2 | UNDER_WAY      | false
            False | True    | Succeeded     | bad | ''  | 2 | FAILED         | false
            """)
    void onlyAnAppliedCommitCountsAsDeployedOrRolledBackTo(
            String fetched,
            String applied,
            String reason,
            String revision,
            String unapplied,
            int observed,
            DeployOutcome.State state,
            boolean rolledBack) {
        GitSync sync = GitSync.read(Json.parse("""
                {"metadata": {"generation": 2}, "spec": {"rollback": {"commit": "pin"}},
                 "status": {"appliedRevision": "%s", "unappliedRevision": "%s", "observedGeneration": %d, "conditions": [
                   {"type": "Fetched", "status": "%s", "reason": "SourceUnavailable"},
                   {"type": "Applied", "status": "%s", "reason": "%s"}]}}
                """.formatted(revision, unapplied, observed, fetched, applied, reason)));

        assertThat(DeployOutcome.of(sync).state()).isEqualTo(state);
        assertThat(DeployOutcome.isRolledBack(sync)).isEqualTo(rolledBack);
    }

    @Test
    void aPinOfTheRunningCommitIsNoRollbackUntilItsInputsRun() {
        String sync = """
                {"spec": {"rollback": {"commit": "pin", "inputs": "green"}},
                 "status": {"observedGeneration": 0, "appliedRevision": "pin",
                            "history": [{"revision": "pin", "inputs": "%s"}]}}""";

        assertThat(DeployOutcome.isRolledBack(GitSync.read(Json.parse(sync.formatted("red")))))
                .isFalse();
        assertThat(DeployOutcome.isRolledBack(GitSync.read(Json.parse(sync.formatted("green")))))
                .isTrue();
    }

    @Test
    void aDifferenceIsWhatObservingIsForAndNoFailure() {
        GitSync sync = GitSync.read(Json.parse("""
                {"spec": {"mode": "Observe"}, "status": {"appliedRevision": "3f2a9c1", "conditions": [
                  {"type": "Applied", "status": "False", "reason": "Drifted", "message": "2 fields"}]}}"""));

        assertThat(DeployOutcome.report("It", sync))
                .isEqualTo(ActionResult.of("It only observes. The cluster differs from 3f2a9c1")
                        .withWarning("Drifted: 2 fields"));
    }
}

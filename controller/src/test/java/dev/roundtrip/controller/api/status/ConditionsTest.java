package dev.roundtrip.controller.api.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.health.HealthRules;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionsTest {
    private static final Instant THEN = Instant.parse("2030-01-01T00:00:00.123Z");
    private static final Instant LATER = THEN.plusSeconds(60);
    private static final Outcome FINE = Outcome.succeeded("Applied");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                               |                |             |           | Unknown Progressing     | Reconciling | PROGRESSING
            SUCCEEDED          |                |             | deploying | Unknown Progressing     | Reconciling | PROGRESSING
            SUCCEEDED          | SUCCEEDED      | SUCCEEDED   |           | True Succeeded          |             | HEALTHY
            SUCCEEDED          | SUCCEEDED      |             |           | True Succeeded          |             | HEALTHY
            SUCCEEDED          | SUCCEEDED      | SUCCEEDED   | deploying | Unknown Progressing     | Reconciling | PROGRESSING
            SUCCEEDED          | SUCCEEDED      | DEGRADED    | deploying | Unknown Progressing     | Reconciling | PROGRESSING
            SUCCEEDED          | SUCCEEDED      | PROGRESSING |           | False Progressing       | Reconciling | PROGRESSING
            SUCCEEDED          | SUCCEEDED      | DEGRADED    |           | False Degraded          | Stalled     | DEGRADED
            SUCCEEDED          | RENDER_FAILED  | DEGRADED    |           | False RenderFailed      | Stalled     | DEGRADED
            SUCCEEDED          | RENDER_FAILED  | SUCCEEDED   | deploying | False RenderFailed      | Reconciling | PROGRESSING
            SUCCEEDED          | APPLY_FAILED   | SUCCEEDED   |           | False ApplyFailed       | Reconciling | PROGRESSING
            SOURCE_UNAVAILABLE |                |             |           | False SourceUnavailable | Reconciling | PROGRESSING
            SOURCE_UNAVAILABLE | SUCCEEDED      | SUCCEEDED   |           | False SourceUnavailable | Reconciling | PROGRESSING
            SUCCEEDED          |                |             | suspended | Unknown Suspended       |             | PROGRESSING
            SUCCEEDED          | SUCCEEDED      | SUCCEEDED   | suspended | True Suspended          |             | HEALTHY
            SUCCEEDED          | FIELD_CONFLICT | SUCCEEDED   | suspended | False FieldConflict     | Stalled     | DEGRADED
            """)
    void derivesReadyAndWhatKstatusReads(
            Reason fetched,
            Reason applied,
            Reason healthy,
            String state,
            String ready,
            String flag,
            Health.State seenAs) {
        Map<ConditionType, Outcome> outcomes = new EnumMap<>(ConditionType.class);
        give(outcomes, ConditionType.FETCHED, fetched);
        give(outcomes, ConditionType.APPLIED, applied);
        give(outcomes, ConditionType.HEALTHY, healthy);

        List<Condition> derived = new Conditions(outcomes, "deploying".equals(state), "suspended".equals(state))
                .derive(7, List.of(), THEN);

        assertThat(derived.getFirst().type() + " " + derived.getFirst().status() + " "
                        + derived.getFirst().reason())
                .isEqualTo("Ready " + ready);
        assertThat(derived)
                .map(Condition::type)
                .filteredOn(type -> type.matches("Reconciling|Stalled"))
                .isEqualTo(Stream.ofNullable(flag).toList());
        assertThat(derived).allMatch(condition -> condition.observedGeneration() == 7);
        GitSyncStatus status = GitSyncStatus.read(
                Json.object().put("observedGeneration", 7).set("conditions", Json.MAPPER.valueToTree(derived)));
        assertThat(HealthRules.evaluate(Json.object().set("status", status.toJson()))
                        .state())
                .isEqualTo(seenAs);
        assertThat(Conditions.outcomesOf(status)).isEqualTo(outcomes);
    }

    @Test
    void aFailureToRecordShowsInReadysMessageOnly() {
        Condition ready = of(Map.of(
                        ConditionType.APPLIED,
                        FINE,
                        ConditionType.RECORDED,
                        Outcome.failed(Reason.NOT_A_STATE_BRANCH, "no marker")))
                .derive(1, List.of(), THEN)
                .getFirst();
        assertThat(ready.outcome()).contains(Outcome.succeeded("Applied; not recorded: no marker"));
    }

    @Test
    void theTransitionTimeMovesOnlyWithTheStatus() {
        Conditions failing = of(Map.of(ConditionType.APPLIED, Outcome.failed(Reason.RENDER_FAILED, "a")));
        List<Condition> first = failing.derive(1, List.of(), THEN);
        assertThat(failing.derive(1, first, LATER)).isEqualTo(first);
        assertThat(of(Map.of(ConditionType.APPLIED, Outcome.failed(Reason.EMPTY_RENDER, "b")))
                        .derive(2, first, LATER))
                .map(Condition::lastTransitionTime)
                .containsOnly("2030-01-01T00:00:00Z");
        assertThat(of(Map.of(ConditionType.APPLIED, FINE)).derive(2, first, LATER))
                .map(Condition::lastTransitionTime)
                .containsOnly("2030-01-01T00:01:00Z");
    }

    @Test
    void longMessagesAreCut() {
        assertThat(of(Map.of(ConditionType.APPLIED, Outcome.failed(Reason.APPLY_FAILED, "x".repeat(100_000))))
                        .derive(1, List.of(), THEN))
                .allSatisfy(condition ->
                        assertThat(condition.message()).hasSize(4000).endsWith("x..."));
    }

    private static Conditions of(Map<ConditionType, Outcome> outcomes) {
        return new Conditions(outcomes, false, false);
    }

    private static void give(Map<ConditionType, Outcome> outcomes, ConditionType type, Reason reason) {
        if (reason != null) {
            outcomes.put(type, reason == Reason.SUCCEEDED ? FINE : Outcome.failed(reason, "because"));
        }
    }
}

package dev.roundtrip.controller.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyncRequestTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mine  | old   | 2 | True  | Succeeded    | false | the controller has not answered
            mine  | mine  | 1 | True  | Succeeded    | false | is not ready after 1m
            mine  | mine  | 2 | False | Progressing  | false | is not ready after 1m: its message
            mine  | mine  | 2 | False | RenderFailed | true  | is not ready: RenderFailed: its message
            mine  | mine  | 2 | True  | Succeeded    | true  |
            later | later | 2 | True  | Succeeded    | true  |
            """)
    void waitsForItsOwnRequestAndThenForAVerdict(
            String requested,
            String handled,
            long observed,
            String status,
            String reason,
            boolean over,
            String failure) {
        GitSync sync = GitSync.read(Json.parse("""
                {"metadata": {"namespace": "a", "name": "b", "generation": 2, "annotations": {"roundtrip.dev/sync-requested": "%s"}},
                 "status": {"lastHandledSync": "%s", "observedGeneration": %d,
                            "conditions": [{"type": "Ready", "status": "%s", "reason": "%s", "message": "its message"}]}}
                """.formatted(requested, handled, observed, status, reason)));
        SyncRequest request = new SyncRequest("mine");
        assertThat(request.isOver(sync)).isEqualTo(over);
        if (failure == null) {
            assertThat(request.report(sync, Duration.ofMinutes(1))).isEqualTo("GitSync a/b is ready: its message");
        } else {
            assertThatThrownBy(() -> request.report(sync, Duration.ofMinutes(1)))
                    .hasMessageContaining(failure);
        }
    }
}

package dev.roundtrip.controller.user;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.SyncToken;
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
            mine  | mine  | 2 | False | DependencyNotReady | false | is not ready after 1m: its message
            mine  | old   | 2 | Unknown | Progressing | false | is not ready after 1m: its message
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
        SyncRequest request = new SyncRequest(SyncToken.parse("mine"), true);
        assertThat(request.isOver(sync)).isEqualTo(over);
        if (failure == null) {
            assertThat(request.report(sync, Duration.ofMinutes(1))).isEqualTo("GitSync a/b is ready: its message");
        } else {
            assertThatThrownBy(() -> request.report(sync, Duration.ofMinutes(1)))
                    .hasMessageContaining(failure);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v2.0.0 |       | True    | Succeeded   | Progressing |                   | true  |
            1.0.0  | 2.0.0 | Unknown | Progressing | Progressing |                   | false | 2.0.0 after 1m: its message
            1.0.0  | 2.0.0 | False   | HookFailed  | HookFailed  | 2.0.0 waits       | true  | HookFailed: its message
            1.0.0  | 3.0.0 | True    | Succeeded   | Degraded    | 2.0.0 is not new  | true  | 2.0.0: 2.0.0 is not new
            1.0.0  | 3.0.0 | True    | Succeeded   | Progressing | a file is skipped | true  | the previewed version is 3.0.0
            1.0.0  |       | True    | Succeeded   | Progressing |                   | true  | no version is previewed
            """)
    void anAcceptedChartMustBeAppliedButNeedNotBeHealthy(
            String applied,
            String previewed,
            String status,
            String reason,
            String readyReason,
            String notice,
            boolean over,
            String failure) {
        GitSync sync = GitSync.read(Json.parse(
                """
                {"metadata": {"namespace": "a", "name": "b", "generation": 2},
                 "status": {"lastHandledSync": "mine;chart-version=2.0.0", "observedGeneration": 2,
                            "chartVersion": "%s", "previewedChartVersion": "%s", "notices": ["%s"],
                            "conditions": [{"type": "Applied", "status": "%s", "reason": "%s"},
                                           {"type": "Ready", "status": "False", "reason": "%s", "message": "its message"}]}}
                """.formatted(applied, previewed == null ? "" : previewed, notice, status, reason, readyReason)));
        SyncRequest request = new SyncRequest(new SyncToken("mine", "2.0.0", false), false);
        assertThat(request.isOver(sync)).isEqualTo(over);
        if (failure == null) {
            assertThat(request.report(sync, Duration.ofMinutes(1)))
                    .isEqualTo("GitSync a/b has applied chart version 2.0.0");
        } else {
            assertThatThrownBy(() -> request.report(sync, Duration.ofMinutes(1)))
                    .hasMessageContaining(failure);
        }
    }
}

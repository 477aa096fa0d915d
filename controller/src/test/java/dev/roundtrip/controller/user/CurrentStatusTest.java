package dev.roundtrip.controller.user;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CurrentStatusTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SERVING     | 2 | True  | True Succeeded
            UNKNOWN     | 2 | True  | True Succeeded
            NOT_SERVING | 2 | True  | Unknown NoController
            NOT_SERVING | 2 | False | Unknown NoController
            PENDING     | 2 | True  | Unknown Progressing
            SERVING     | 1 | True  | Unknown Progressing
            """)
    void readyIsShownOnlyIfALiveControllerSaidItOfThisSpec(
            Liveness.State state, int observed, String stored, String shown) {
        GitSync sync = GitSync.read(Json.parse("""
                {"metadata": {"generation": 2}, "status": {"observedGeneration": %d,
                 "holds": [{"until": "2001-01-01T00:00:00Z"}, {"object": "Secret a/b", "until": "2999-01-01T00:00:00Z"}],
                 "conditions": [{"type": "Ready", "status": "%s", "reason": "Succeeded"}]}}
                """.formatted(observed, stored)));
        CurrentStatus current = new CurrentStatus(sync, new Liveness(state, "a cause"));

        assertThat(current.conditions())
                .map(each -> each.status() + " " + each.reason())
                .containsExactly(shown);
        assertThat(current.livenessNotice().isPresent()).isEqualTo(state == Liveness.State.UNKNOWN);
        assertThat(current.holds()).map(HoldStatus::object).containsExactly("Secret a/b");
    }
}

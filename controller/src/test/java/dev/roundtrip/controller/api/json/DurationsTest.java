package dev.roundtrip.controller.api.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "90s, PT90S, 1m30s",
        "1.5h, PT90M, 1h30m",
        "48h, PT48H, 48h",
        "1m500ms, PT60.5S, 1m500ms",
        "0s, PT0S, 0s"
    })
    void readsAndPrintsGoSyntax(String text, Duration value, String printed) {
        assertThat(Durations.parse(text)).isEqualTo(value);
        assertThat(Durations.print(value)).isEqualTo(printed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "1d", "-1s", "1h 2m", "PT5M", "99999999999999999999h"})
    void refusesAnythingElseWithAnExample(String text) {
        assertThatThrownBy(() -> Durations.parse(text)).hasMessageContaining("like 30s");
    }
}

package dev.roundtrip.controller.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestRetriesTest {
    @ParameterizedTest
    @CsvSource({
        "false, 429, 1, '[1, 1, 1, 1, 1, 1, 1, 1, 1, 1]'",
        "false, 429, 16, '[16, 16, 16]'",
        "false, 429, 3600, []",
        "false, 429, , '[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]'",
        "false, 429, tomorrow, '[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]'",
        "false, 503, 30, '[30, 30]'",
        "true, 503, , []",
        "true, 504, 30, '[30, 30]'",
        "false, 504, 30, []",
        "true, 409, 1, []"
    })
    void theSameAnswerAgainAndAgain(boolean reading, int code, String retryAfter, String pauses) {
        RequestRetries retries = new RequestRetries(reading);

        assertThat(Stream.generate(() -> retries.after(code, retryAfter))
                        .limit(100)
                        .takeWhile(Optional::isPresent)
                        .flatMap(Optional::stream)
                        .map(Duration::toSeconds)
                        .toList())
                .hasToString(pauses);
    }
}

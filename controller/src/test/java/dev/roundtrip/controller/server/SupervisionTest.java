package dev.roundtrip.controller.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.concurrent.StallDetector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SupervisionTest {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    @ParameterizedTest
    @CsvSource({
        "1, '[500]', false",
        "1 1 1 1, '[500, 1000, 2000, 4000]', false",
        "1 1 1 1 29, '[500, 1000, 2000, 4000, 8000]', true",
        "1 1 1 1 30, '[500, 1000, 2000, 4000, 500]', false",
        "0 0 0 0 0 0 0 0, '[500, 1000, 2000, 4000, 8000, 16000, 30000, 30000]', true"
    })
    void loopsThatLiveSoManySeconds(String lives, String pauses, boolean hopeless) {
        CrashLoopBackoff restarts = new CrashLoopBackoff();
        List<Long> waited = new ArrayList<>();
        long now = 0;
        for (String life : lives.split(" ", -1)) {
            restarts.started(now);
            now += Long.parseLong(life) * SECOND;
            waited.add(restarts.died(now).toMillis());
        }
        assertThat(waited).hasToString(pauses);
        assertThat(restarts.isHopeless(now + 100 * SECOND)).isEqualTo(hopeless);
        restarts.started(now);
        assertThat(restarts.isHopeless(now + 30 * SECOND)).isFalse();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "an idle loop, 0, false, 0, 0",
        "a busy loop that gets on, 1, true, 0, 0",
        "a loop that finishes nothing, 0, true, 0, 12",
        "a worker that never waits, 1, false, 100, 60",
        "a worker that waits now and then, 1, false, 59, 0"
    })
    void theLookAtWhichItIsStuck(String what, int handledPerLook, boolean hasWork, int computesFor, int expected) {
        StallDetector standstill = new StallDetector();
        assertThat(IntStream.rangeClosed(1, 200)
                        .filter(look -> standstill.isStuck(
                                (long) look * handledPerLook,
                                hasWork,
                                look % (computesFor + 1) == 0 ? List.of() : List.of(7L)))
                        .findFirst()
                        .orElse(0))
                .isEqualTo(expected);
    }
}

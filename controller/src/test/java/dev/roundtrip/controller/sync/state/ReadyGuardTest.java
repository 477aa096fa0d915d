package dev.roundtrip.controller.sync.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadyGuardTest {
    private static final Outcome READY = Outcome.succeeded("Applied");

    private long now;
    private long alarm = -1;

    private ReadyGuard start(boolean outdated) {
        return new ReadyGuard(1, outdated, () -> now, wait -> alarm = now + wait.toNanos());
    }

    @Test
    void aSpecThatChangedWhileNoControllerRanGetsTheGraceOfANewSpec() {
        ReadyGuard guard = start(true);
        now = alarm;

        assertThat(Duration.ofNanos(now)).hasSeconds(1);
        assertThat(guard.objection(READY, Optional.of(READY)).map(Outcome::reason))
                .contains(Reason.PROGRESSING);
    }

    /** A number lets so many seconds pass. The loop has started at generation 1, and the other conditions are all True. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a quick restart changes nothing            | SUCCEEDED      | fetch:a 19                             | SUCCEEDED
            a start that compares nothing              | SUCCEEDED      | 20                                     | PROGRESSING
            a start that has compared                  | SUCCEEDED      | fetch:a compare:1:a 999                | SUCCEEDED
            it never turns True before comparing       | APPLY_FAILED   | 0                                      | PROGRESSING
            a death shows until the next comparison    | INTERNAL_ERROR | fetch:a 999                            | INTERNAL_ERROR
            and no longer                              | INTERNAL_ERROR | fetch:a compare:1:a                    | SUCCEEDED
            a new spec that is compared at once        | SUCCEEDED      | fetch:a compare:1:a spec:2 compare:2:a | SUCCEEDED
            a new spec that is not                     | SUCCEEDED      | fetch:a compare:1:a spec:2 1           | PROGRESSING
            an attempt at the old spec does not count  | SUCCEEDED      | fetch:a spec:2 compare:1:a 1           | PROGRESSING
            a commit that is not compared              | SUCCEEDED      | fetch:a compare:1:a fetch:b 19 fetch:c 1 | PROGRESSING
            attempts that keep up with commits         | SUCCEEDED      | fetch:a 19 fetch:b compare:1:a 19      | SUCCEEDED
            a watch that is down for a moment          | SUCCEEDED      | fetch:a compare:1:a break 9 mend 999   | SUCCEEDED
            a watch that stays down                    | SUCCEEDED      | fetch:a compare:1:a break 9 break 1    | WATCH_FAILED
            a failure that ends before a new commit is compared | SUCCEEDED | fetch:a compare:1:a fail fetch:b | PROGRESSING
            and once it is compared                    | SUCCEEDED      | fetch:a compare:1:a fail fetch:b compare:1:b | SUCCEEDED
            a failure that ends while a watch is down  | SUCCEEDED      | fetch:a compare:1:a break fail 9       | PROGRESSING
            and once the watch is back                 | SUCCEEDED      | fetch:a compare:1:a break fail 9 mend  | SUCCEEDED
            or if it stays down                        | SUCCEEDED      | fetch:a compare:1:a break fail 10      | WATCH_FAILED
            """)
    void whatReadySays(String rule, Reason written, String steps, Reason expected) {
        ReadyGuard guard = start(false);
        Outcome ready = written == Reason.SUCCEEDED ? READY : Outcome.failed(written, "as written");
        for (String step : steps.split(" ", -1)) {
            String[] words = step.split(":", -1);
            switch (words[0]) {
                case "fetch" -> guard.fetched(words[1]);
                case "spec" -> guard.specChanged(Long.parseLong(words[1]), false);
                case "compare" -> guard.compared(Long.parseLong(words[1]), words[2]);
                case "break" -> guard.watchBroke("secrets", "down");
                case "mend" -> guard.watchEnded("secrets");
                case "fail" -> {
                    ready = Outcome.failed(Reason.SOURCE_UNAVAILABLE, "until the next step");
                    continue;
                }
                default -> {
                    ready = guard.objection(READY, Optional.of(ready)).orElse(READY);
                    now += Duration.ofSeconds(Long.parseLong(step)).toNanos();
                    if (alarm < 0 || alarm > now) {
                        continue;
                    }
                }
            }
            ready = guard.objection(READY, Optional.of(ready)).orElse(READY);
        }
        assertThat(ready.reason()).isEqualTo(expected);
    }
}

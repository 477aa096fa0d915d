package dev.roundtrip.controller.sync.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.concurrent.ManualScheduler;
import dev.roundtrip.controller.sync.Samples;
import dev.roundtrip.controller.sync.TestLoop;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HoldListTest {
    @AutoClose
    private TestLoop loop = new TestLoop();

    /** {@code a:10} holds the ConfigMap a until minute 10, and {@code a:end} releases it. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a hold is listed                     | a:10                         | a:10        | ''   | ''
            the hold on all objects comes first  | a:10 all:20                  | all:20 a:10 | ''   | a b
            an expired hold is forgotten         | a:10 all:10 10m              | ''          | ''   | ''
            a released hold is remembered        | a:10 a:end                   | ''          | a:10 | ''
            until its time has passed            | a:10 a:end 10m               | ''          | ''   | ''
            so is one that was replaced          | a:10 a:20                    | a:20        | a:10 | ''
            a released hold can be set again     | a:10 a:end a:10              | a:10        | ''   | ''
            one object can leave the hold on all | all:20 a:exempt              | all:20      | a:20 | b
            a new hold on all covers it again    | all:20 a:exempt all:30       | all:30      | a:20 | a b
            even one with the same time          | all:20 a:exempt all:20       | all:20      | ''   | a b
            a restart forgets nothing            | all:20 a:exempt b:10 restart | all:20 b:10 | a:20 | b
            """)
    void holds(String rule, String steps, String inForce, String ended, String coveredByAll) {
        Stream.of(steps.split(" ", -1)).forEach(this::play);
        GitSyncStatus status = loop.writeStatus(null);

        assertThat(print(status.holds())).isEqualTo(inForce);
        assertThat(print(status.endedHolds())).isEqualTo(ended);
        assertThat(loop.get(() -> Stream.of("a", "b")
                        .filter(name -> loop.holds.about(key(name)).all().isPresent())
                        .collect(Collectors.joining(" "))))
                .isEqualTo(coveredByAll);
    }

    @Test
    void theStatusListsTheFirst200HoldsAndTheLast200ThatEnded() {
        IntStream.rangeClosed(100, 300).forEach(number -> play(number + ":10"));
        assertThat(print(loop.writeStatus(null).holds())).startsWith("100:10").endsWith("299:10");

        IntStream.rangeClosed(100, 300).forEach(number -> play(number + ":end"));
        assertThat(print(loop.writeStatus(null).endedHolds()))
                .startsWith("101:10")
                .endsWith("300:10");
    }

    private void play(String step) {
        String[] words = step.split(":", -1);
        if (step.equals("restart")) {
            loop.writeStatus(null);
            loop = loop.restart();
        } else if (words.length == 1) {
            loop.pass(step);
        } else {
            String name = words[0].equals("all") ? HoldStatus.ALL : loop.holds.nameOf(key(words[0]));
            loop.run(() -> {
                switch (words[1]) {
                    case "end" -> loop.holds.set(name, Optional.empty());
                    case "exempt" -> loop.holds.exempt(name);
                    default ->
                        loop.holds.set(name, Optional.of(ManualScheduler.START.plus(Samples.duration(words[1] + "m"))));
                }
            });
        }
    }

    private static ObjectKey key(String name) {
        return ApiResource.CONFIG_MAPS.key("apps", name);
    }

    private static String print(List<HoldStatus> holds) {
        return holds.stream()
                .map(hold -> (hold.object().isEmpty() ? "all" : hold.object().replace("ConfigMap apps/", "")) + ":"
                        + Duration.between(ManualScheduler.START, hold.end()).toMinutes())
                .collect(Collectors.joining(" "));
    }
}

package dev.roundtrip.controller.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FairQueueTest {
    private static final Duration STALL_AFTER = Duration.ofNanos(10);

    /**
     * {@code a+3} adds three jobs of owner a, {@code a-} ends its oldest, {@code a!} withdraws its newest, and
     * {@code stall} lets the stall time pass. There are 6 usual slots, and 12 at most.
     */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a lone owner gets every usual slot              | a+9                              | {a=6}
            and no more when its jobs stall                 | a+9 stall                        | {a=6}
            a slow one is given its slots again             | a+9 stall a- a-                  | {a=6}
            a newcomer waits while the others are prompt    | a+9 b+9                          | {a=6}
            and gets the slots as they come free            | a+9 b+9 a- a-                    | {a=4, b=2}
            until the shares are equal                      | a+20 b+9 a- a- a- a- a-          | {a=3, b=3}
            those that hold none take turns                 | a+9 b+1 c+1 d+1 a- b-            | {a=5, c=1}
            stalled jobs hold up no first job               | a+9 b+9 c+9 stall                | {a=6, b=1, c=1}
            an owner that hangs too gets no second          | a+9 b+9 stall stall              | {a=6, b=1}
            a prompt owner gets a few                       | a+9 b+9 stall b-                 | {a=6, b=4}
            and no more once one of its jobs stalls         | a+9 b+9 stall b- stall b- b-     | {a=6, b=2}
            a job that timed out earns nothing              | a+9 b+9 stall stall b-           | {a=6, b=1}
            the total has a limit                           | a+6 stall b+9 b- c+9 c- stall d+1 | {a=6, b=4, c=2}
            a withdrawn job never starts                    | a+6 b+1 b! a-                    | {a=5}
            """)
    void whoRuns(String rule, String steps, String expected) {
        var run = new Run(new FairQueue.Limits(6, 12, STALL_AFTER));
        Stream.of(steps.split(" ")).forEach(run::step);
        assertThat(run.counts()).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource({"6, true", "60, true", "60, false", "200, false"})
    void aNeighbourGetsItsTurnHoweverTheHangingOwnersArrive(int hanging, boolean oneByOne) {
        var run = new Run(new FairQueue.Limits(48, 248, STALL_AFTER));
        for (int i = 0; i < hanging; i++) {
            run.step("hanging" + i + "+24");
            if (oneByOne || i % 48 == 47) {
                run.step("stall");
            }
        }
        Stream.of("stall", "neighbour+24", "neighbour-").forEach(run::step);
        assertThat(run.running.size()).isLessThanOrEqualTo(48 + hanging + 4);
        assertThat(run.counts().get("neighbour")).isBetween(2, 4);
    }

    private static final class Run {
        private record Job(String owner, int number) {}

        private final FairQueue<Job> shares;
        private final List<Job> added = new ArrayList<>();
        private final List<Job> running = new ArrayList<>();
        private long now;

        Run(FairQueue.Limits limits) {
            shares = new FairQueue<>(limits);
        }

        void step(String step) {
            String[] parts = step.split("[-+!]", -1);
            Predicate<Job> own = job -> job.owner().equals(parts[0]);
            if (step.equals("stall")) {
                now += STALL_AFTER.toNanos();
            } else if (step.endsWith("-")) {
                Job oldest = running.stream().filter(own).findFirst().orElseThrow();
                running.remove(oldest);
                shares.remove(oldest, now);
            } else if (step.endsWith("!")) {
                shares.remove(added.reversed().stream().filter(own).findFirst().orElseThrow(), now);
            } else {
                for (int i = 0; i < Integer.parseInt(parts[1]); i++) {
                    added.add(new Job(parts[0], added.size()));
                    shares.add(parts[0], added.getLast());
                }
            }
            running.addAll(shares.start(now));
        }

        Map<String, Integer> counts() {
            Map<String, Integer> counts = new TreeMap<>();
            running.forEach(job -> counts.merge(job.owner(), 1, Integer::sum));
            return counts;
        }
    }
}

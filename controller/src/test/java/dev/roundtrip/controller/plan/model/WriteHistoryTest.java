package dev.roundtrip.controller.plan.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.ownership.Timeline;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteHistoryTest {
    /** Each write is a manager's letter and a value. A dash is a removal, which has no author. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            two by turns                 | a1 b2 a1 b2 a1          | 0.2 | a b   | 5
            with values that never recur | a1 b2 a3 b4 a5          | 0.2 | a b   | 5
            three                        | a1 b2 c3 a1 b2          | 0.2 | a b c | 5
            one writes more often        | a1 a2 b3 a4 a5 b6 a7    | 0.2 | a b   | 5
            slowly                       | a1 b2 a1 b2 a1          | 15  | a b   | 45
            one that flaps on and on     | a1 a2 a1 a2 a1 a2 a1 a2 a1 a2 a1 a2 a1 a2 | 0.2 | a | 5
            one adds and one removes     | a1 - a1 - a1 - a1 - a1 - a1 - a1 -        | 0.2 | a unknown | 5
            one that is busy for a while | a1 a2 a1 a2 a1 a2 a1 a2 a1 a2 a1 a2       | 0.2 | '' | 0
            a quick autoscaler           | a1 a2 a3 a2 a1 a2 a3 a2 a1 a2 a3 a2 a1 a2 a3 | 5 | '' | 0
            a lock that is set and freed | a1 - a2 - a3 - a4 - a5 - a6 - a7 - a8 -   | 5   | '' | 0
            not yet                      | a1 b2 a1 b2             | 0.2 | ''    | 0
            too slowly                   | a1 b2 a1 b2 a1 b2       | 61  | ''    | 0
            a counter                    | a1 a2 a3 a4 a5 a6 a7    | 0.2 | ''    | 0
            a hand-over                  | a1 a2 a3 b4 b5 b6 b7    | 0.2 | ''    | 0
            an autoscaler                | a1 a2 a1 a2 a1 a2 a1 a2 | 15  | ''    | 0
            """)
    void aFightIsToldFromOrdinaryWorkAndEnds(String name, String writes, double gap, String managers, int calm) {
        WriteHistory history = new WriteHistory();
        Instant now = Timeline.START;
        for (String write : writes.split(" ", -1)) {
            now = now.plusMillis((long) (gap * 1000));
            boolean removal = write.equals("-");
            JsonChange change = new JsonChange(
                    SpecialFields.REPLICAS, Json.ABSENT, removal ? Json.ABSENT : Json.parse(write.substring(1)));
            String author = removal ? FieldManagers.UNKNOWN : write.substring(0, 1);
            history.add(List.of(new AttributedChange(change, author, AttributedChange.Source.OPERATOR)), now);
        }

        history.expire(now.plusSeconds(calm - 1));
        assertThat(history.fight()
                        .map(fight -> String.join(" ", fight.managers()))
                        .orElse(""))
                .isEqualTo(managers);
        history.expire(now.plusSeconds(calm));
        assertThat(history.fight()).isEmpty();
        history.expire(now.plusSeconds(60));
        assertThat(history.isEmpty()).isTrue();
    }
}

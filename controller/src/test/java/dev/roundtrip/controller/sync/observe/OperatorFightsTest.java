package dev.roundtrip.controller.sync.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.sync.TestLoop;
import dev.roundtrip.controller.sync.WatchedObject;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorFightsTest {
    @AutoClose
    private final TestLoop loop = new TestLoop();

    private final WatchedObject object = new WatchedObject(loop);

    /** Two operators first write one field in turn, with a pause after each write. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            three overwrites are no fight          | 4  | 1s  | ''                        | 4 | ''
            the fourth is                          | 5  | 1s  | ''                        | 5 | OperatorsFight
            not with a minute between them         | 9  | 1m  | ''                        | 9 | ''
            further writes are not recorded        | 30 | 1s  | ''                        | 5 | OperatorsFight
            except once in 30 seconds              | 40 | 1s  | ''                        | 6 | OperatorsFight
            a manual edit records them, and itself | 10 | 1s  | kubectl-edit data: {b: x} | 7 | OperatorsFight
            so does a third operator               | 10 | 1s  | green data: {b: x}        | 7 | OperatorsFight
            a fight outlasts four quiet seconds    | 10 | 1s  | 3s                        | 5 | OperatorsFight
            it ends after five, and is recorded    | 10 | 1s  | 4s                        | 6 | OperatorsFight FightEnded
            a slow fight outlasts twice its pause  | 5  | 10s | 19s                       | 5 | OperatorsFight
            and ends after three times its pause   | 5  | 10s | 20s                       | 5 | OperatorsFight FightEnded
            """)
    void fights(String rule, int writes, String pause, String then, int recorded, String events) {
        fight(writes, pause);
        object.play(then);

        assertThat(changes()).hasSize(recorded);
        assertThat(loop.eventReasons()).isEqualTo(events);
        assertThat(loop.get(loop.fights::notices)).hasSize(events.equals("OperatorsFight") ? 1 : 0);
    }

    @Test
    void whatIsRecordedGoesFromTheLastRecordedValueToTheLatestAndNamesItsWriter() {
        fight(10, "1s");
        assertThat(loop.get(loop.fights::notices).getFirst())
                .startsWith("ConfigMap it: blue and red fight over .data.a");
        assertThat(loop.get(object.managed::reportedState)
                        .seen()
                        .tree()
                        .at("/data/a")
                        .asString())
                .isEqualTo("v5");

        loop.pass("5s");
        assertThat(changes().getLast().changes())
                .map(each -> each.author() + " " + each.change().before().asString() + " "
                        + each.change().after().asString())
                .containsExactly("red v5 v10");
    }

    private void fight(int writes, String pause) {
        for (int i = 1; i <= writes; i++) {
            object.play("%s data: {a: v%d}; %s".formatted(i % 2 == 0 ? "red" : "blue", i, pause));
        }
    }

    private List<SyncEvent.ObjectChanged> changes() {
        return loop.published.stream()
                .filter(SyncEvent.ObjectChanged.class::isInstance)
                .map(SyncEvent.ObjectChanged.class::cast)
                .toList();
    }
}

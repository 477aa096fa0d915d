package dev.roundtrip.controller.plan.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.plan.ownership.Timeline;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Times are hours after the start. {@code rollout undo} writes as plain {@code kubectl}. */
class ObjectHoldTest {
    private final Timeline timeline = new Timeline("apps/v1", "Deployment");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            undo drops the annotation            | 2 |   | kubectl                   |   | true  | 2
            undo brings a shorter hold           | 2 |   | kubectl                   | 1 | true  | 2
            undo brings a longer hold            | 2 |   | kubectl.exe               | 3 | true  | 2
            undo brings a hold that nobody knows |   |   | oc                        | 3 | true  |
            replace drops the annotation         | 2 |   | kubectl-replace           |   | true  | 2
            replace brings an expired hold       | 2 |   | kubectl-replace           | 0 | true  | 2
            replace brings an ended hold         |   | 3 | kubectl-replace           | 3 | true  |
            apply brings only an ended hold      |   | 3 | kubectl-client-side-apply | 3 | false |
            a dashboard brings an ended hold     |   | 3 | node-fetch                | 3 | true  |
            replace brings a new hold            |   | 3 | kubectl-replace           | 4 | true  | 4
            edit sets a hold with the hot-fix    |   |   | kubectl-edit              | 2 | true  | 2
            annotate sets the same time again    |   | 3 | kubectl-annotate          | 3 | false | 3
            annotate shortens a hold             | 2 |   | kubectl-annotate          | 1 | false | 1
            annotate removes a hold              | 2 |   | kubectl-annotate          |   | false |
            """)
    void onlyAWriteThatMeansItChangesTheHold(
            String name, Integer held, Integer ended, String manager, Integer written, boolean edit, Integer expected) {
        deploy();
        timeline.write(MetadataKeys.HOLD_MANAGER, annotation(held));
        timeline.holds =
                new KnownHolds(Optional.empty(), Optional.empty(), ended == null ? Set.of() : Set.of(at(ended)));

        ObjectNode write = annotation(written);
        timeline.write(manager, edit ? write.set("spec", image("fix").path("spec")) : write);
        timeline.heal();

        assertHold(expected);
        assertThat(Json.text(timeline.body(), "spec", "image")).isEqualTo(edit && expected != null ? "fix" : "bad");
    }

    @Test
    void aReplaceThatChangesNothingElseIsToldByTheLossOfTheMark() {
        deploy();
        timeline.write(MetadataKeys.HOLD_MANAGER, annotation(2));
        ObjectNode replace = annotation(null);
        replace.withObjectProperty("metadata").withObjectProperty("annotations").putNull(MetadataKeys.SYNC);

        timeline.write("kubectl-replace", replace);
        timeline.heal();

        assertHold(2);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            undo took the annotation away | 2 |   | kubectl          |   | 2
            undo brought another          | 2 |   | kubectl          | 3 | 2
            an ended one is still there   |   | 3 | roundtrip-hold   | 3 |
            a person set a new one        | 2 |   | kubectl-annotate | 3 | 3
            """)
    void withNoCheckpointTheStatusHasASay(
            String name, Integer listed, Integer ended, String manager, Integer written, Integer expected) {
        deploy();
        timeline.loseCheckpoint();
        timeline.write(manager, annotation(written));
        timeline.write("kubectl-set", image("fix"));
        timeline.holds = new KnownHolds(
                Optional.empty(),
                Optional.ofNullable(listed).map(ObjectHoldTest::at),
                ended == null ? Set.of() : Set.of(at(ended)));

        timeline.deploy(image("bad"));
        timeline.heal();

        assertHold(expected);
        assertThat(Json.text(timeline.body(), "spec", "image")).isEqualTo(expected == null ? "bad" : "fix");
    }

    @Test
    void aRequestSetsAndEndsAHoldAndItsAnnotation() {
        deploy();
        timeline.hold(Optional.of(at(2)));
        timeline.write("kubectl-set", image("fix"));
        timeline.heal();
        assertHold(2);
        assertThat(Json.text(timeline.body(), "spec", "image")).isEqualTo("fix");

        timeline.hold(Optional.empty());
        timeline.heal();
        assertHold(null);
        assertThat(Json.text(timeline.body(), "spec", "image")).isEqualTo("bad");
    }

    @Test
    void aHoldOnEveryObjectNeedsNoAnnotationAndRunsOut() {
        deploy();
        timeline.holds = new KnownHolds(Optional.of(at(2)), Optional.empty(), Set.of());
        timeline.write("kubectl-set", image("fix"));
        timeline.deploy(image("next"));
        timeline.heal();
        assertThat(Json.text(timeline.body(), "spec", "image")).isEqualTo("fix");

        timeline.now = at(2);
        timeline.heal();
        assertThat(Json.text(timeline.body(), "spec", "image")).isEqualTo("next");
    }

    private void deploy() {
        timeline.deploy(image("bad"));
        ObjectNode mark = Json.object();
        mark.putObject("metadata").putObject("annotations").put(MetadataKeys.SYNC, "ns/shop");
        timeline.write(FieldManagers.SELF, mark);
    }

    private void assertHold(Integer hours) {
        assertThat(ObjectHold.until(timeline.state()))
                .isEqualTo(Optional.ofNullable(hours).map(ObjectHoldTest::at));
        assertThat(Json.text(ObjectHold.PATH.get(timeline.live())))
                .isEqualTo(hours == null ? "" : at(hours).toString());
    }

    private static ObjectNode image(String image) {
        return Json.object().set("spec", Json.object().put("image", image));
    }

    private static ObjectNode annotation(Integer hours) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .putObject("annotations")
                .put(MetadataKeys.HOLD_UNTIL, hours == null ? null : at(hours).toString());
        return patch;
    }

    private static Instant at(int hours) {
        return Timeline.START.plus(Duration.ofHours(hours));
    }
}

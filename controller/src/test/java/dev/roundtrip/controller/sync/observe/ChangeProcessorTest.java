package dev.roundtrip.controller.sync.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.sync.TestLoop;
import dev.roundtrip.controller.sync.WatchedObject;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@link WatchedObject#play} explains the steps. */
class ChangeProcessorTest {
    @AutoClose
    private final TestLoop loop = new TestLoop();

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a status is no change          | status phase: Busy                            | ''
            an operator's change           | tuner data: {a: x}                            | OPERATOR tuner
            a manual edit                  | kubectl-edit data: {a: x}                     | MANUAL kubectl-edit
            changes keep their order       | kubectl-edit data: {b: x}; tuner data: {a: x} | MANUAL kubectl-edit, OPERATOR tuner
            a deploy                       | commit data: {a: x}                           | deploy b
            a deletion is news only once   | delete; delete                                | deleted
            a dropped object goes for good | drop; delete                                  | removed, retry
            """)
    void whatIsPublished(String rule, String steps, String published) {
        new WatchedObject(loop).play(steps);

        assertThat(published()).isEqualTo(published);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a Job that has succeeded stays deleted | status conditions: [{type: Complete, status: 'True'}]; delete | EXPIRED
            a running one is to come back          | status active: 1; delete                                      | DECLARED
            so is a failed one                     | status conditions: [{type: Failed, status: 'True'}]; delete   | DECLARED
            success is saved before any deletion   | status conditions: [{type: Complete, status: 'True'}]         | EXPIRED
            """)
    void jobs(String rule, String steps, ObjectCheckpoint.Standing standing) {
        WatchedObject job = new WatchedObject(loop, "batch/v1", "Job", "spec: {parallelism: 1}");
        job.play(steps);

        assertThat(loop.get(job.managed::standing)).isEqualTo(standing);
    }

    @Test
    void anEventThatIsOlderThanTheLastOneIsIgnored() {
        WatchedObject object = new WatchedObject(loop);
        ObjectEvent stale = object.nextEvent(true);
        object.play("tuner data: {a: x}");
        loop.run(() -> loop.changes.receive(object.managed, stale));

        assertThat(published()).isEqualTo("OPERATOR tuner");
    }

    @Test
    void eventsWaitForAWorkerAndThoseBeforeItsWriteComeFirst() {
        WatchedObject object = new WatchedObject(loop);
        loop.run(object.managed.watch()::tryLock);
        object.play("tuner data: {b: x}");
        assertThat(published()).isEmpty();

        object.play("commit data: {a: x}");
        assertThat(published()).isEqualTo("OPERATOR tuner, deploy b");
    }

    @Test
    void aBugSetsTheObjectAsideUntilItsNextEvent() {
        WatchedObject object = new WatchedObject(loop);
        loop.listen(event -> {
            if (event instanceof SyncEvent.ObjectChanged) {
                throw new IllegalStateException("quotes a secret");
            }
        });
        object.play("tuner data: {a: x}");
        assertThat(loop.get(loop.quarantine::failure).orElseThrow().message())
                .contains("ConfigMap it", "IllegalStateException")
                .doesNotContain("quotes a secret");
        assertThat(loop.get(object.managed::state).kept()).isEmpty();

        loop.listen();
        object.play("status phase: Busy");
        assertThat(loop.get(loop.quarantine::failure)).isEmpty();
        assertThat(loop.get(object.managed::state).kept()).hasSize(1);
    }

    private String published() {
        return loop.published.stream()
                .map(event -> switch (event) {
                    case SyncEvent.ObjectChanged changed
                    when changed.deploy() != null ->
                        "deploy " + changed.deploy().id();
                    case SyncEvent.ObjectChanged changed ->
                        changed.changes().stream()
                                .map(change -> change.source() + " " + change.author())
                                .collect(Collectors.joining(" and "));
                    case SyncEvent.ObjectDeleted _ -> "deleted";
                    case SyncEvent.ObjectRemoved _ -> "removed";
                    case SyncEvent.RetryWorthwhile _ -> "retry";
                    default -> null;
                })
                .filter(Objects::nonNull)
                .collect(Collectors.joining(", "));
    }
}

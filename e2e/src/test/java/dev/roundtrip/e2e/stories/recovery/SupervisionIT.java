package dev.roundtrip.e2e.stories.recovery;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.StartsFirst;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.faults.ErrorInjector;
import dev.roundtrip.e2e.harness.faults.ErrorSite;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.replicas.MetricsScrape;
import dev.roundtrip.e2e.harness.replicas.Replicas;
import dev.roundtrip.e2e.harness.replicas.Shard;
import dev.roundtrip.e2e.process.ControllerProcess;
import java.time.Duration;

/** What Ready and /healthz say when the real controller cannot do its work. */
@StartsFirst
class SupervisionIT {
    private static final String READY_REASON = ".status.conditions[type=\"Ready\"].reason";

    @Story
    void noErrorIsLostOrTakenForSuccess(App app, Environment env) {
        app.deploy(configMap("one", "1"), configMap("two", "1"), configMap("old", "1"));
        Shard shard = new Shard(env);
        ControllerProcess controller = shard.replica();
        shard.take(app);

        aFailedWritePrunesNothing(app, controller);
        aBadObjectStopsNoOther(app, controller);
        sharedThreadsOutliveAnError(app, controller);
        aDeadLoopStartsAgain(app, controller);

        new ErrorInjector(controller, app, ErrorSite.WRITE_STATUS).fail(LinkageError.class, ErrorInjector.ALWAYS);
        app.requestSync();
        eventually(() -> assertThat(Replicas.get(controller, "/healthz"))
                .isEqualTo("503 not healthy: the loop of a GitSync keeps crashing"));
        app.awaitFalse("Ready", "InternalError").contains("LinkageError");
        new MetricsScrape(controller, app).await("roundtrip_ready", 0);

        shard.giveBack(app);
        app.sync().assertTrue("Ready");
        assertThat(Replicas.get(controller, "/healthz")).isEqualTo("200 ok");
    }

    private static void aFailedWritePrunesNothing(App app, ControllerProcess controller) {
        ErrorInjector writes = new ErrorInjector(controller, app, ErrorSite.APPLY_OBJECT)
                .fail(StackOverflowError.class, ErrorInjector.ALWAYS);
        app.attempt(configMap("one", "2"), configMap("two", "2"), Edit.without("old.yaml"))
                .assertFalse("Applied", "ApplyFailed")
                .contains("(one.yaml:2): Internal error", "StackOverflowError");
        assertThat(app.configMap("old").exists()).isTrue();
        writes.stop();

        // Here the Error strikes in a parallel step that has no catch of its own.
        new ErrorInjector(controller, app, ErrorSite.DELETE_OBJECT).fail(OutOfMemoryError.class, 1);
        app.sync();
        app.configMap("old").awaitGone();
        app.awaitTrue("Ready");
        assertThat(app.events()).anyMatch(event -> event.matches("Warning InternalError: .*OutOfMemoryError.*"));
    }

    private static void aBadObjectStopsNoOther(App app, ControllerProcess controller) {
        ErrorInjector keeping = new ErrorInjector(controller, app, ErrorSite.KEEP_FIELD)
                .fail(StackOverflowError.class, ErrorInjector.ALWAYS);
        app.configMap("one").patchAs("tuner", "data: {release: tuned}");
        app.awaitFalse("Ready", "InternalError").contains("one is neither reverted nor recorded");
        editByHand(app);
        keeping.stop();
        app.awaitTrue("Ready");
        app.state().await("live", app.configMap("one"), ".data.release", "tuned");
    }

    private static void sharedThreadsOutliveAnError(App app, ControllerProcess controller) {
        new ErrorInjector(controller, "fetch", ErrorSite.FETCH).fail(StackOverflowError.class, 1);
        new ErrorInjector(controller, "watch", ErrorSite.DELIVER_WATCH_EVENT).fail(StackOverflowError.class, 1);
        new ErrorInjector(controller, "state-writer", ErrorSite.PUSH_STATE).fail(StackOverflowError.class, 1);
        ErrorInjector renders = new ErrorInjector(controller, app, ErrorSite.RENDER)
                .fail(StackOverflowError.class, ErrorInjector.ALWAYS);
        app.attempt(configMap("new", "1"));
        app.awaitFalse("Applied", "RenderFailed").contains("StackOverflowError");
        editByHand(app);
        renders.stop();
        app.barrier();
    }

    private static void aDeadLoopStartsAgain(App app, ControllerProcess controller) {
        ObjectHistory status = app.gitSync().watch();
        RequestLog requests = app.recordRequests();
        new ErrorInjector(controller, app, ErrorSite.WRITE_STATUS).fail(AssertionError.class, 1);
        app.sync();
        app.awaitTrue("Ready");
        assertThat(status.values(READY_REASON)).containsExactly("Succeeded", "InternalError", "Succeeded");
        assertThat(app.status().keptFields()).isEqualTo(1);
        assertThat(requests.writes()).isEmpty();
        assertThat(new MetricsScrape(controller, app).value("roundtrip_loop_restarts_total"))
                .isEqualTo(2);
        assertThat(Replicas.get(controller, "/healthz")).isEqualTo("200 ok");
        editByHand(app);
    }

    @Story
    @LongRun
    void aStuckLoopALostWatchAndALostThreadAllShow(App app, App blind, Environment env) {
        app.deploy(configMap("two", "2"));
        blind.deploy(configMap("two", "2"));
        Shard shard = new Shard(env);
        ControllerProcess controller = shard.replica();
        shard.take(app);
        shard.take(blind);
        app.sync();
        blind.sync();

        ErrorInjector loop = new ErrorInjector(controller, app, ErrorSite.WRITE_STATUS).hang();
        app.requestSync();
        ErrorInjector watches = new ErrorInjector(controller, "watch", ErrorSite.DELIVER_WATCH_EVENT)
                .fail(AssertionError.class, ErrorInjector.ALWAYS);
        blind.configMap("two").patchAs("kubectl-edit", "data: {release: hotfix}");
        blind.gitSync().await(READY_REASON, "WatchFailed");
        watches.stop();
        blind.configMap("two").await(".data.release", "2");
        blind.awaitTrue("Ready");

        await().atMost(Duration.ofMinutes(2))
                .until(() -> Replicas.get(controller, "/healthz").endsWith("is stuck"));
        app.awaitFalse("Ready", "InternalError").contains("is stuck", "StatusWriter");
        loop.stop();
        eventually(() -> assertThat(Replicas.get(controller, "/healthz")).isEqualTo("200 ok"));
        app.awaitTrue("Ready");

        new ErrorInjector(controller, "fetch", ErrorSite.POLL).fail(AssertionError.class, 1);
        app.requestSync();
        eventually(() -> assertThat(Replicas.get(controller, "/healthz"))
                .isEqualTo("503 not healthy: the thread \"fetch\" has died"));
    }

    private static void editByHand(App app) {
        app.configMap("two").patchAs("kubectl-edit", "data: {release: hotfix}");
        app.configMap("two").await(".data.release", "2");
    }
}

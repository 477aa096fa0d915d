package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Sighting;
import dev.roundtrip.controller.deletion.Deleter;
import dev.roundtrip.controller.plan.Context;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.Observed;
import dev.roundtrip.controller.plan.Planner;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A worker's exclusive turn at one object. An answer from the server is taken in only once the watch has caught up with
 * it, so that no write in between, however short-lived, is missed or credited to Roundtrip.
 */
final class Turn implements AutoCloseable {
    /** A watch that is slower than this is broken, and the answer is taken in without it. */
    private static final Duration ECHO = Duration.ofSeconds(3);

    private static final Duration GONE = Duration.ofSeconds(30);

    /**
     * All that planning needs, so that it can be done off the loop.
     *
     * @param written whether Roundtrip has ever applied this object, or an earlier one of its name
     */
    record View(
            String path,
            @Nullable ObjectState state,
            boolean written,
            @Nullable ObjectNode live,
            Context context) {
        String version() {
            return live == null ? "" : Json.text(live, "metadata", "resourceVersion");
        }
    }

    private record Snapshot(
            String path,
            @Nullable ObjectState state,
            boolean written,
            @Nullable Manifest live,
            Context context) {}

    final Tracked object;

    /** Acts as the GitSync, in the lane of a deploy or of undoing. */
    final ApiServer api;

    private final App app;

    private Turn(App app, Tracked object, ApiServer api) {
        this.api = api;
        this.app = app;
        this.object = object;
    }

    /** From a worker: waits for the object to be free. */
    static Turn take(App app, Tracked object) {
        app.mailbox.await(
                () -> {
                    boolean free = !object.busy;
                    object.busy = true;
                    return free;
                },
                Duration.ofDays(365));
        return new Turn(app, object, app.api);
    }

    /** On the loop, to undo something on an object that is free. */
    static Turn grant(App app, Tracked object) {
        object.busy = true;
        return new Turn(app, object, app.undoApi);
    }

    /** From a worker: a look at an object without taking a turn, which is enough for a dry run. */
    static View peek(App app, Tracked object) {
        return view(app, object, () -> {});
    }

    View view() {
        return view(app, object, () -> app.tracker.catchUp(object));
    }

    private static View view(App app, Tracked object, Runnable first) {
        Snapshot now = app.mailbox.ask(() -> {
            first.run();
            return new Snapshot(
                    object.path(), object.state, !object.appliedUid.isEmpty(), object.live, app.context(object.key));
        });
        return new View(
                now.path(),
                now.state(),
                now.written(),
                now.live() == null ? null : now.live().tree(),
                now.context());
    }

    /**
     * Precedes a write that makes Roundtrip the manager of kept values. From then on only the record says whose they
     * are, and a crash must not lose that.
     */
    void saveKept() {
        if (app.mailbox.ask(() -> app.recorder.hasUnsavedKept(object.key))) {
            app.recorder.saveInBackground();
        }
    }

    /** After a write was refused as stale: finds out how far the object has moved, and waits for the watch to get there. */
    void refresh(View stale) {
        Optional<Sighting> fresh = api.find(stale.path()).map(Sighting::of);
        if (fresh.isEmpty()) {
            awaitGone(ECHO);
            return;
        }
        awaitEcho(fresh.get());
        app.mailbox.call(() -> app.tracker.sighted(object, fresh.get()));
    }

    boolean awaitGone(Duration limit) {
        return app.mailbox.await(
                () -> object.inbox.isEmpty()
                        ? object.live == null
                        : object.inbox.getLast().gone(),
                limit);
    }

    /** Deletes the object that {@code view} shows, in order to create it again. Returns whether it has gone. */
    boolean deleteForReplacement(View view, Revision deploy) {
        app.mailbox.call(() -> object.deletedBy = deploy);
        try {
            new Deleter(app.api, app.id).delete(view.path(), Manifest.of(Objects.requireNonNull(view.live())));
            return awaitGone(GONE);
        } finally {
            app.mailbox.call(() -> {
                app.tracker.catchUp(object);
                object.deletedBy = null;
            });
        }
    }

    /** @param predecessor from what is remembered to the object whose kept fields went into the new one */
    void created(
            ObjectNode answer,
            Manifest target,
            UnaryOperator<@Nullable ObjectState> predecessor,
            @Nullable Revision deploy) {
        // Nothing precedes a creation, unless somebody else's came a moment earlier, as with kubectl replace --force.
        if (answer.path("metadata").path("managedFields").size() > 1) {
            awaitEcho(Sighting.of(answer));
        }
        String uid = Json.text(answer, "metadata", "uid");
        takeIn(answer, deploy, true, state -> {
            Context context = app.context(object.key);
            return state != null && state.uid().equals(uid)
                    ? Planner.applied(state, target, answer, context)
                    : new Observed.Settled(
                            Planner.created(predecessor.apply(state), target, answer, context), List.of());
        });
    }

    void applied(ObjectNode answer, Manifest target, ObjectState planned, @Nullable Revision deploy) {
        awaitEcho(Sighting.of(answer));
        takeIn(
                answer,
                deploy,
                true,
                state -> Planner.applied(state == null ? planned : state, target, answer, app.context(object.key)));
    }

    void patched(ObjectNode answer, ObjectState planned) {
        awaitEcho(Sighting.of(answer));
        takeIn(
                answer,
                null,
                false,
                state -> Planner.patched(state == null ? planned : state, answer, app.context(object.key)));
    }

    @Override
    public void close() {
        app.mailbox.post(() -> {
            object.busy = false;
            app.tracker.advance(object);
        });
    }

    private void awaitEcho(Sighting sighting) {
        app.mailbox.await(() -> object.hasHeardOf(sighting), ECHO);
    }

    private void takeIn(
            ObjectNode answer,
            @Nullable Revision deploy,
            boolean applied,
            Function<@Nullable ObjectState, Observed.Settled> outcome) {
        app.mailbox.call(() -> {
            if (applied) {
                object.appliedUid = Json.text(answer, "metadata", "uid");
                object.pending = deploy == null ? object.pending : null;
                app.inventory.changed(object);
            }
            app.tracker.written(object, answer, deploy, outcome);
        });
    }
}

package dev.roundtrip.controller.sync.write;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.deletion.ObjectDeleter;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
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
public final class ObjectWriteSession implements AutoCloseable {
    /** A watch that is slower than this is broken, and the answer is taken in without it. */
    private static final Duration ECHO = Duration.ofSeconds(3);

    private static final Duration GONE = Duration.ofSeconds(30);

    /**
     * All that planning needs, so that it can be done off the loop.
     *
     * @param written whether Roundtrip has ever applied this object, or an earlier one of its name
     */
    public record View(
            String path,
            @Nullable ObjectState state,
            boolean written,
            @Nullable ObjectNode live,
            PlanContext context) {
        public String version() {
            return live == null ? "" : Json.text(live, "metadata", "resourceVersion");
        }
    }

    private record Snapshot(
            String path,
            @Nullable ObjectState state,
            boolean written,
            @Nullable Manifest live,
            PlanContext context) {}

    public final ManagedObject object;

    /** Acts as the GitSync, in the lane of a deploy or of undoing. */
    final ApiServer api;

    private final App app;

    private ObjectWriteSession(App app, ManagedObject object, ApiServer api) {
        this.api = api;
        this.app = app;
        this.object = object;
    }

    /** From a worker: waits for the object to be free. */
    public static ObjectWriteSession take(App app, ManagedObject object) {
        app.mailbox.await(
                () -> {
                    boolean free = !object.busy;
                    object.busy = true;
                    return free;
                },
                Duration.ofDays(365));
        return new ObjectWriteSession(app, object, app.api);
    }

    /** On the loop, to undo something on an object that is free. */
    public static ObjectWriteSession grant(App app, ManagedObject object) {
        object.busy = true;
        return new ObjectWriteSession(app, object, app.undoApi);
    }

    /** From a worker: a look at an object without taking a turn, which is enough for a dry run. */
    public static View peek(App app, ManagedObject object) {
        return view(app, object, () -> {});
    }

    public View view() {
        return view(app, object, () -> app.tracker.catchUp(object));
    }

    private static View view(App app, ManagedObject object, Runnable first) {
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
    public void saveKept() {
        if (app.mailbox.ask(() -> app.recorder.hasUnsavedKept(object.key))) {
            app.recorder.saveInBackground();
        }
    }

    /** After a write was refused as stale: finds out how far the object has moved, and waits for the watch to get there. */
    public void refresh(View stale) {
        Optional<ObjectEvent> fresh = api.find(stale.path()).map(ObjectEvent::of);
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
            new ObjectDeleter(app.api, app.id).delete(view.path(), Manifest.of(Objects.requireNonNull(view.live())));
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
            awaitEcho(ObjectEvent.of(answer));
        }
        String uid = Json.text(answer, "metadata", "uid");
        takeIn(answer, deploy, true, state -> {
            PlanContext context = app.context(object.key);
            return state != null && state.uid().equals(uid)
                    ? ObjectPlanner.afterApply(state, target, answer, context)
                    : new ObserveResult.Resolved(
                            ObjectPlanner.afterCreate(predecessor.apply(state), target, answer, context), List.of());
        });
    }

    void applied(ObjectNode answer, Manifest target, ObjectState planned, @Nullable Revision deploy) {
        awaitEcho(ObjectEvent.of(answer));
        takeIn(
                answer,
                deploy,
                true,
                state -> ObjectPlanner.afterApply(
                        state == null ? planned : state, target, answer, app.context(object.key)));
    }

    public void patched(ObjectNode answer, ObjectState planned) {
        awaitEcho(ObjectEvent.of(answer));
        takeIn(
                answer,
                null,
                false,
                state -> ObjectPlanner.afterPatch(state == null ? planned : state, answer, app.context(object.key)));
    }

    @Override
    public void close() {
        app.mailbox.post(() -> {
            object.busy = false;
            app.tracker.advance(object);
        });
    }

    private void awaitEcho(ObjectEvent sighting) {
        app.mailbox.await(() -> object.hasHeardOf(sighting), ECHO);
    }

    private void takeIn(
            ObjectNode answer,
            @Nullable Revision deploy,
            boolean applied,
            Function<@Nullable ObjectState, ObserveResult.Resolved> outcome) {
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

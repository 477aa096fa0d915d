package dev.roundtrip.controller.sync.drift;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.GuardedPatch;
import dev.roundtrip.controller.cluster.Namespaces;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.ObjectHold;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.state.RevertBackoff;
import dev.roundtrip.controller.sync.write.Applier;
import dev.roundtrip.controller.sync.write.ObjectWriteSession;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Undoes drift and deletions, one worker for each object that needs it. */
public final class DriftReverter {
    private static final int TRIES = 10;

    /** Enough to find a few refused fields among thousands, or any number among fifty. */
    private static final int MOST_PARTS = 100;
    /** A Secret is often rotated by deleting and creating it. Coming in between would make that creation fail. */
    private static final Duration SECRET_GRACE = Duration.ofSeconds(2);

    private final App app;

    private final DriftEvents events;
    private final Semaphore slots = new Semaphore(App.WRITES_AT_ONCE);

    public DriftReverter(App app) {
        this.app = app;

        this.events = new DriftEvents(app);
    }

    /** Starts whatever the object needs, now or when its back-off ends. */
    public void consider(ManagedObject object) {
        if (object.busy || !app.inventory.holds(object)) {
            return;
        }
        if (app.claims.cede(object)) {
            return;
        }
        app.holds.consider(object);
        events.warnOfKept(object);
        app.autoscalers.consider(object);
        Map<FieldPath, String> work = work(object);
        RevertBackoff contest = object.contest;
        Instant now = Instant.now();
        if (work.isEmpty()) {
            calmDown(object, now);
            return;
        }
        if (object.key.isSecret() && object.isMissing() && now.isBefore(object.goneAt.plus(SECRET_GRACE))) {
            contestOf(object)
                    .timer
                    .set(Duration.between(now, object.goneAt.plus(SECRET_GRACE)).plusMillis(1));
            return;
        }
        Duration delay = contest == null ? Duration.ZERO : contest.delay(work.keySet(), now);
        if (contest != null && delay.isPositive()) {
            contest.timer.set(delay.plusMillis(1));
            return;
        }
        ObjectWriteSession turn = ObjectWriteSession.grant(app, object);
        app.mailbox.spawn(() -> heal(turn, work));
    }

    /** Looks at every object again, with no back-off: undoing has been switched on, or somebody has asked. */
    public void considerAll() {
        for (ManagedObject object : app.inventory.all()) {
            if (object.contest != null) {
                object.contest.hurry();
            }
            app.tracker.review(object);
        }
    }

    /** The fields to undo and who changed each. The root stands for the object itself. */
    private Map<FieldPath, String> work(ManagedObject object) {
        ObjectState state = object.state;
        Map<FieldPath, String> work = new HashMap<>();
        if (state == null || !object.loaded || object.resource == null || !app.undoes(object)) {
            return work;
        }
        boolean intact = object.live != null && state.uid().equals(object.appliedUid);
        if (intact && state.drift().isEmpty()) {
            return work;
        }
        PlanContext context = app.context(object.key);
        if (object.live != null && object.live.tree().path("metadata").has("deletionTimestamp")) {
            return work;
        }
        if (object.live != null && ObjectPlanner.wantsUndo(state, context)) {
            work.putAll(authorsOf(ObjectPlanner.toUndo(state, context)));
        } else if (!intact && mayCreate(object, state, context)) {
            work.put(FieldPath.ROOT, FieldManagers.UNKNOWN);
        }
        return work;
    }

    /** An object that a deploy is still to write for the first time is left to that deploy. */
    private static boolean mayCreate(ManagedObject object, ObjectState state, PlanContext context) {
        return object.standing == ObjectCheckpoint.Standing.DECLARED
                && !object.appliedUid.isEmpty()
                && state.otherDeployer().isEmpty()
                && !state.isHeld(context);
    }

    private void calmDown(ManagedObject object, Instant now) {
        RevertBackoff contest = object.contest;
        if (contest == null) {
            return;
        }
        if (contest.isOver(now) || !contest.refusal.isEmpty()) {
            contest.timer.cancel();
            object.contest = null;
            app.inventory.index(object);
        } else {
            contest.timer.set(RevertBackoff.CALM);
        }
    }

    private void heal(ObjectWriteSession turn, Map<FieldPath, String> work) {
        ManagedObject object = turn.object;
        slots.acquireUninterruptibly();
        try (turn) {
            try {
                boolean acted = work.containsKey(FieldPath.ROOT) ? restore(turn) : undo(turn);
                app.mailbox.call(() -> healed(object, acted ? work : Map.of()));
            } catch (CancellationException e) {
                throw e;
            } catch (RuntimeException | Error e) {
                app.mailbox.call(() -> failed(object, e));
            }
        } finally {
            slots.release();
        }
    }

    private boolean restore(ObjectWriteSession turn) {
        ObjectState state = turn.view().state();
        if (state == null || !app.mailbox.ask(() -> work(turn.object).containsKey(FieldPath.ROOT))) {
            return false;
        }
        try {
            Applier.apply(app, turn, state.declared(), null);
        } catch (ApiException e) {
            if (!e.isNotFound() || !state.key().namespace().equals(app.sync().targetNamespace())) {
                throw e;
            }
            Namespaces.ensure(app.undoApi, state.key().namespace());
            Applier.apply(app, turn, state.declared(), null);
        }
        Applier.handBack(turn);
        return true;
    }

    private boolean undo(ObjectWriteSession turn) {
        ArrayNode refused = null;
        ApiException refusal = null;
        for (int i = 0; i < TRIES; i++) {
            ObjectWriteSession.View view = turn.view();
            ObjectState state = view.state();
            ObjectNode live = view.live();
            if (state == null
                    || live == null
                    || app.mailbox.ask(() -> work(turn.object).isEmpty())) {
                // A patch whose answer was lost has arrived if the drift has gone.
                return refusal != null
                        && refusal.isInDoubt()
                        && state != null
                        && state.drift().isEmpty()
                        && handBack(turn);
            }
            List<Drift> due = ObjectPlanner.toUndo(state, view.context());
            ArrayNode patch =
                    HoldManager.keepingMark(ObjectPlanner.undoPatch(state, due, live), state, due, live, app.id);
            // A refusal may be due to a change that has since come in, so it stands only if the patch is the same.
            if (refusal != null && !refusal.isInDoubt() && patch.equals(refused)) {
                undoInParts(turn, due);
                throw refusal;
            }
            turn.saveKept();
            try {
                turn.patched(GuardedPatch.send(app.undoApi, view.path(), patch, view.version()), state);
                return handBack(turn);
            } catch (ApiException e) {
                if (!e.isRefusal() && !(e.isInDoubt() && i < Applier.LOST_ANSWERS)) {
                    throw e;
                }
                refused = e.isConflict() ? null : patch;
                refusal = e;
                turn.refresh(view);
            }
        }
        throw new Refusal("it keeps changing");
    }

    /** Ends an undo, and returns true. */
    private static boolean handBack(ObjectWriteSession turn) {
        Applier.handBack(turn);
        return true;
    }

    /** Halves what was refused, the newest changes first, so that a field that cannot be undone does not shield the others. */
    private void undoInParts(ObjectWriteSession turn, List<Drift> refused) {
        Deque<List<Drift>> parts = new ArrayDeque<>();
        halve(refused, parts);
        for (int i = 0; i < MOST_PARTS && !parts.isEmpty(); i++) {
            ObjectWriteSession.View view = turn.view();
            ObjectState state = view.state();
            if (state == null || view.live() == null) {
                return;
            }
            List<Drift> part = parts.pop().stream()
                    .filter(new HashSet<>(state.drift())::contains)
                    .toList();
            if (part.isEmpty()) {
                continue;
            }
            try {
                ArrayNode patch = ObjectPlanner.undoPatch(state, part, view.live());
                turn.patched(GuardedPatch.send(app.undoApi, view.path(), patch, view.version()), state);
                app.mailbox.call(() -> events.undone(turn.object, authorsOf(part)));
            } catch (ApiException _) {
                // The caller reports the refusal of the whole.
                halve(part, parts);
            }
        }
    }

    private static void halve(List<Drift> drift, Deque<List<Drift>> parts) {
        if (drift.size() > 1) {
            parts.push(drift.subList(0, drift.size() / 2));
            parts.push(drift.subList(drift.size() / 2, drift.size()));
        }
    }

    private static Map<FieldPath, String> authorsOf(List<Drift> drift) {
        return drift.stream().collect(Collectors.toMap(Drift::path, Drift::manager, (_, later) -> later));
    }

    private RevertBackoff contestOf(ManagedObject object) {
        if (object.contest == null) {
            object.contest = new RevertBackoff(app.mailbox.timer(() -> consider(object)));
        }
        return object.contest;
    }

    private void healed(ManagedObject object, Map<FieldPath, String> work) {
        if (work.isEmpty() || !app.inventory.holds(object)) {
            return;
        }
        contestOf(object).undone(work, Instant.now());
        app.inventory.index(object);
        // Putting the annotation of a hold right undoes nobody's change.
        if (!work.keySet().equals(Set.of(ObjectHold.PATH))) {
            app.meters.undos.increment();
            events.undone(object, work);
        }
    }

    private void failed(ManagedObject object, Throwable failure) {
        if (app.inventory.holds(object)) {
            contestOf(object).failed(app.explain(object, failure, null), Instant.now());
            app.inventory.index(object);
        }
    }
}

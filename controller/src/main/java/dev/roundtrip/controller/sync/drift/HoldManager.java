package dev.roundtrip.controller.sync.drift;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.HoldRequest;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.KnownHolds;
import dev.roundtrip.controller.plan.model.ObjectHold;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.HoldList;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** A GitSync's holds: carries out requests, lists and announces each hold, and wakes the objects when one runs out. */
public final class HoldManager {
    private static final Duration WARNING = Duration.ofMinutes(10);
    private static final Duration CATCH_UP = Duration.ofSeconds(5);

    private record Watch(Instant until, Mailbox.Timer warning, Mailbox.Timer end) {}

    private final App app;
    private final HoldList list;

    /** By the names in {@link #list}. */
    private final Map<String, Watch> watches = new HashMap<>();

    private String annotation = "";
    private long taken;
    private long handled;

    public HoldManager(App app, GitSync sync) {
        this.app = app;
        this.list = new HoldList(sync.status().holds(), sync.status().endedHolds());
        this.taken = sync.status().lastHandledHold();
        this.handled = taken;
    }

    /** When the object's own hold ends, if it has one. Without a kept field or drift there is nothing to hold. */
    public static Optional<Instant> until(ManagedObject object) {
        ObjectState state = object.state;
        return state == null || (state.matchesGit() && !object.isMissing())
                ? Optional.empty()
                : ObjectHold.until(state);
    }

    /**
     * A write that took the hold's annotation away has mostly taken Roundtrip's mark too. That is put back along with it,
     * since the mark is what tells the next such write from a person's removal of the hold.
     */
    static ArrayNode keepingMark(ArrayNode undo, ObjectState state, List<Drift> due, JsonNode live, String sync) {
        if (ObjectHold.until(state).isPresent()
                && due.stream().anyMatch(drift -> drift.path().equals(ObjectHold.PATH))
                && Json.text(live, "metadata", "annotations", MetadataKeys.SYNC).isEmpty()) {
            undo.addObject()
                    .put("op", "add")
                    .put("path", "/metadata/annotations/" + MetadataKeys.SYNC.replace("/", "~1"))
                    .put("value", sync);
        }
        return undo;
    }

    public KnownHolds about(ObjectKey key) {
        return list.isEmpty() ? KnownHolds.NONE : list.about(nameOf(key));
    }

    public boolean isHeld(ManagedObject object) {
        return object.state != null && object.state.isHeld(about(object.key), Instant.now());
    }

    /** The end of the hold on every object, if there is one. */
    public Optional<Instant> onAll() {
        return list.get(HoldStatus.ALL).filter(Instant.now()::isBefore);
    }

    public List<HoldStatus> inForce() {
        return list.inForce(Instant.now());
    }

    public List<HoldStatus> ended() {
        return list.ended(Instant.now());
    }

    public long lastHandled() {
        return handled;
    }

    /** Brings the list into line with what is remembered of the object. */
    void consider(ManagedObject object) {
        ObjectState state = object.state;
        Optional<Instant> until = until(object).filter(Instant.now()::isBefore);
        if (state == null || state.isRestored() || (until.isEmpty() && list.isEmpty() && watches.isEmpty())) {
            return;
        }
        set(nameOf(object.key), object.key, until, () -> app.tracker.review(object));
    }

    /** The object is no longer this GitSync's. */
    public void forget(ObjectKey key) {
        if (!list.isEmpty()) {
            set(nameOf(key), Optional.empty(), () -> {});
        }
    }

    /** Carries out the requests on the GitSync, each once. */
    public void answer(GitSync sync) {
        // After a start, this sets the timers of a hold on every object that the status lists.
        set(HoldStatus.ALL, onAll(), this::reviewAll);
        String latest = sync.annotations().getOrDefault(MetadataKeys.HOLD_REQUESTS, annotation);
        if (latest.equals(annotation)) {
            return;
        }
        annotation = latest;
        try {
            List<HoldRequest> requests = HoldRequest.of(sync).stream()
                    .filter(request -> request.number() > taken)
                    .toList();
            List<ManagedObject> touched = new ArrayList<>();
            requests.forEach(request -> touched.addAll(carryOut(request)));
            if (!requests.isEmpty()) {
                taken = requests.getLast().number();
                acknowledge(taken, touched);
            }
        } catch (IllegalArgumentException e) {
            app.warn("InvalidRequest", String.valueOf(e.getMessage()));
        }
    }

    /** Returns the objects that may now be written. */
    private List<ManagedObject> carryOut(HoldRequest request) {
        Optional<Instant> until = request.until().filter(Instant.now()::isBefore);
        ObjectKey key = request.object().orElse(null);
        if (key != null) {
            ManagedObject object = app.inventory.get(key);
            if (request.until().isEmpty()) {
                list.exempt(nameOf(key));
            }
            set(nameOf(key), key, until, () -> review(app.inventory.get(key)));
            revise(object, until);
            wakePruning();
            return object == null ? List.of() : List.of(object);
        }
        set(HoldStatus.ALL, until, this::reviewAll);
        if (request.until().isEmpty()) {
            list.objects().forEach(name -> set(name, Optional.empty(), () -> {}));
            app.inventory.all().stream()
                    .filter(object -> until(object).isPresent())
                    .forEach(object -> revise(object, Optional.empty()));
        }
        reviewAll();
        return app.inventory.all();
    }

    private void revise(@Nullable ManagedObject object, Optional<Instant> until) {
        if (object != null && object.state != null) {
            app.tracker.revise(object, ObjectHold.set(object.state, until));
            review(object);
        }
    }

    private void review(@Nullable ManagedObject object) {
        if (object != null) {
            app.tracker.review(object);
        }
    }

    /** Answers once the checkpoint has the holds, and what a release lets go has been undone. */
    private void acknowledge(long number, List<ManagedObject> touched) {
        app.mailbox.spawn(() -> {
            app.mailbox.await(() -> touched.stream().noneMatch(object -> object.busy), CATCH_UP);
            app.recorder.saveInBackground();
            app.mailbox.call(() -> {
                handled = Math.max(handled, number);
                app.status.touch();
            });
        });
    }

    /** The hold on every object has changed or run out. */
    private void reviewAll() {
        set(HoldStatus.ALL, onAll(), this::reviewAll);
        app.healer.considerAll();
        wakePruning();
    }

    /** An object that Git has dropped is not pruned while it is on hold. */
    private void wakePruning() {
        if (!app.inventory.dropped.isEmpty()) {
            app.deployer.wake();
        }
    }

    /** @param atEnd runs when the hold has run out */
    private void set(String name, Optional<Instant> until, Runnable atEnd) {
        set(name, null, until, atEnd);
    }

    /** @param key the object, for the command that would extend its hold */
    private void set(String name, @Nullable ObjectKey key, Optional<Instant> until, Runnable atEnd) {
        Watch old = watches.get(name);
        boolean news = !list.get(name).equals(until);
        if (!news && until.equals(Optional.ofNullable(old).map(Watch::until))) {
            return;
        }
        String subject = name.equals(HoldStatus.ALL) ? "Every object" : name;
        if (news) {
            list.set(name, until);
        }
        if (old != null) {
            watches.remove(name);
            old.warning().cancel();
            old.end().cancel();
            if (until.isEmpty()) {
                app.announce("HoldEnded", subject + ": the hold has ended");
            }
        }
        until.ifPresent(end -> watches.put(name, watch(subject, key, end, atEnd)));
        if (news && until.isPresent()) {
            app.meters.holds.increment();
            app.announce("Held", subject + ": nothing is undone until " + until.get());
        }
        app.status.touch();
    }

    private Watch watch(String subject, @Nullable ObjectKey key, Instant until, Runnable atEnd) {
        Watch watch = new Watch(
                until,
                app.mailbox.timer(() -> app.warn(
                        "HoldExpiring",
                        subject + ": the hold ends at " + until
                                + ", and changes by hand are then undone. Commit them, or run "
                                + (key == null
                                        ? CommandHint.of(app.sync(), "hold", "--for", "1h")
                                        : CommandHint.about(app.sync(), "hold", key, "--for", "1h")))),
                app.mailbox.timer(atEnd));
        Duration left = Duration.between(Instant.now(), until);
        watch.warning().set(left.minus(Collections.min(List.of(WARNING, left.dividedBy(2)))));
        watch.end().set(left.plusMillis(50));
        return watch;
    }

    private String nameOf(ObjectKey key) {
        return app.redactor().key(key).toString();
    }
}

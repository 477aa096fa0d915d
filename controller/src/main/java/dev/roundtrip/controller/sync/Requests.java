package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Hint;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.plan.Handling;
import dev.roundtrip.controller.plan.Kept;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.Reclaim;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.controller.release.Regeneration;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers the sync and reclaim requests that a user leaves in a GitSync's annotations, each once. */
final class Requests {
    /** Longer than a request to the API server can take. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final App app;
    private final SourceLink source;
    private final StateLink state;
    private String syncToken = "";
    private String reclaim = "";

    Requests(App app, SourceLink source, StateLink state) {
        this.app = app;
        this.source = source;
        this.state = state;
    }

    void answer(GitSync sync) {
        app.holds.answer(sync);
        String token = sync.pendingSync().orElse(syncToken);
        if (!token.equals(syncToken)) {
            syncToken = token;
            if (sync.spec().faults().isEmpty()) {
                source.request(token);
            } else {
                app.status.handledSync(token);
            }
            state.check();
            app.reporter.retry();
            app.recorder.check();
            app.healer.considerAll();
        }
        String request = sync.annotations().getOrDefault(Markers.RECLAIM, reclaim);
        if (!request.equals(reclaim)) {
            reclaim = request;
            try {
                sync.pendingReclaim().ifPresent(this::reclaim);
            } catch (IllegalArgumentException e) {
                app.warn("InvalidRequest", String.valueOf(e.getMessage()));
            }
        }
    }

    /** Answers once the fields have Git's value or the server has refused that. What is refused stays kept. */
    private void reclaim(ReclaimRequest request) {
        Map<Tracked, Reclaim> begun = new LinkedHashMap<>();
        List<String> refusals = new ArrayList<>();
        for (Tracked object : app.inventory.all()) {
            ObjectState state = object.state;
            if (state == null || !request.covers(object.key)) {
                continue;
            }
            Reclaim reclaim = Reclaim.of(state, request.path());
            boolean named = request.object().isPresent();
            boolean concerned = !reclaim.fields().isEmpty();
            if (!named && !(concerned && isUpdated(object))) {
                continue;
            }
            Optional<String> obstacle = obstacle(object, reclaim);
            obstacle.ifPresent(refusals::add);
            if (obstacle.isEmpty() && concerned) {
                begun.put(object, reclaim);
                object.reclaim = reclaim;
                Optional.ofNullable(object.contest).ifPresent(Contest::hurry);
                app.tracker.revise(object, reclaim.after());
            }
        }
        if (refusals.isEmpty()
                && Regeneration.due(app.sync(), app.recorder.head().release()).isPresent()) {
            begun.keySet().forEach(this::publish);
            app.announce(
                    "Reclaimed",
                    "The chart generates the values of " + request.object().orElseThrow() + " anew");
            app.deployer.wake();
            return;
        }
        app.mailbox.spawn(() -> {
            app.mailbox.await(
                    () -> begun.entrySet().stream().allMatch(each -> isSettled(each.getKey(), each.getValue())),
                    PATIENCE);
            // An object that another deployer had is written by a deploy, and not by undoing.
            app.mailbox.call(app.deployer::nudge);
            app.mailbox.await(
                    () -> !app.deployer.isRunning() || begun.keySet().stream().allMatch(object -> object.owned),
                    PATIENCE);
            app.mailbox.call(() -> conclude(request, begun, refusals));
            app.recorder.saveInBackground();
        });
    }

    /** False for an object that is only ever created, or that Git has dropped for good. */
    private static boolean isUpdated(Tracked object) {
        return object.state != null
                && Handling.of(object.state).updates()
                && object.standing != Remembered.Standing.RETIRED;
    }

    private Optional<String> obstacle(Tracked object, Reclaim reclaim) {
        GitSync sync = app.sync();
        if (app.isObserving() || sync.spec().suspend() || !sync.spec().faults().isEmpty()) {
            return Optional.of(object.key + " is not written while the GitSync is suspended, observes or is invalid");
        }
        if (app.holds.isHeld(object)) {
            return Optional.of(
                    object.key + " is on hold. First run " + Hint.about(sync, "hold", object.key, "--release"));
        }
        if (!reclaim.fields().isEmpty() && !isUpdated(object)) {
            return Optional.of(object.key + " is not updated from Git");
        }
        return reclaim.after()
                .rival()
                .map(rival -> object.key + " is also deployed by " + rival + ". Stop that, then run "
                        + Hint.about(sync, "reclaim", object.key));
    }

    private boolean isSettled(Tracked object, Reclaim reclaim) {
        return !object.busy
                && (outstanding(object, reclaim).isEmpty()
                        || !refusalOf(object).isEmpty()
                        || !app.enforces(object)
                        || app.holds.isHeld(object));
    }

    private void conclude(ReclaimRequest request, Map<Tracked, Reclaim> begun, List<String> refusals) {
        int reclaimed = 0;
        List<ObjectKey> changed = new ArrayList<>();
        for (Map.Entry<Tracked, Reclaim> each : begun.entrySet()) {
            Tracked object = each.getKey();
            List<Kept> left = outstanding(object, each.getValue());
            int done = each.getValue().fields().size() - left.size();
            reclaimed += done;
            if (done > 0) {
                changed.add(object.key);
            }
            if (!left.isEmpty() && object.state != null) {
                refusals.add("%s: %s stays as it is: %s"
                        .formatted(
                                object.key,
                                Faults.some(
                                        left.stream()
                                                .map(Kept::path)
                                                .map(object.paths(app.redactor()))
                                                .toList(),
                                        ", "),
                                refusalOf(object).isEmpty() ? "it could not be written now" : refusalOf(object)));
                app.tracker.revise(object, each.getValue().takenBack(object.state));
            }
            publish(object);
        }
        if (!changed.isEmpty()) {
            app.announce("Reclaimed", "Git wins once on " + Faults.some(changed, ", "));
        }
        String refusal = refusals.isEmpty() ? "" : Faults.some(refusals, "; ");
        if (!refusal.isEmpty()) {
            app.warn("ReclaimRefused", refusal);
        }
        app.status.handledReclaim(request.id(), reclaimed, refusal);
    }

    /** Has the status and the state branch show a reclaim that has not led to a write. */
    private void publish(Tracked object) {
        boolean hidden = object.state != null && !object.state.equals(object.reported());
        object.reclaim = null;
        if (hidden && app.inventory.holds(object)) {
            app.inventory.index(object);
            app.journal.revised(object);
        }
    }

    private List<Kept> outstanding(Tracked object, Reclaim reclaim) {
        return object.state == null || !app.inventory.holds(object) ? List.of() : reclaim.outstanding(object.state);
    }

    private static String refusalOf(Tracked object) {
        return object.contest == null ? "" : object.contest.refusal;
    }
}

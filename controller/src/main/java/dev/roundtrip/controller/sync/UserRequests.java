package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.controller.plan.ownership.Reclaim;
import dev.roundtrip.controller.release.Regeneration;
import dev.roundtrip.controller.sync.deploy.SourceFollower;
import dev.roundtrip.controller.sync.journal.StateBranchConnection;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.state.RevertBackoff;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers the sync and reclaim requests that a user leaves in a GitSync's annotations, each once. */
final class UserRequests {
    /** Longer than a request to the API server can take. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final App app;
    private final SourceFollower source;
    private final StateBranchConnection state;
    private String syncToken = "";
    private String reclaim = "";

    UserRequests(App app, SourceFollower source, StateBranchConnection state) {
        this.app = app;
        this.source = source;
        this.state = state;
    }

    void answer(GitSync sync) {
        app.holds.answer(sync);
        String token = sync.pendingSync().orElse(syncToken);
        if (!token.equals(syncToken)) {
            syncToken = token;
            if (sync.spec().validationErrors().isEmpty()) {
                source.request(token);
            } else {
                app.status.handledSync(token);
            }
            state.check();
            app.reporter.retry();
            app.recorder.check();
            app.healer.considerAll();
        }
        String request = sync.annotations().getOrDefault(MetadataKeys.RECLAIM, reclaim);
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
        Map<ManagedObject, Reclaim> begun = new LinkedHashMap<>();
        List<String> refusals = new ArrayList<>();
        for (ManagedObject object : app.inventory.all()) {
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
                Optional.ofNullable(object.contest).ifPresent(RevertBackoff::hurry);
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
    private static boolean isUpdated(ManagedObject object) {
        return object.state != null
                && WritePolicy.of(object.state).updates()
                && object.standing != ObjectCheckpoint.Standing.RETIRED;
    }

    private Optional<String> obstacle(ManagedObject object, Reclaim reclaim) {
        GitSync sync = app.sync();
        if (app.isObserving()
                || sync.spec().suspend()
                || !sync.spec().validationErrors().isEmpty()) {
            return Optional.of(object.key + " is not written while the GitSync is suspended, observes or is invalid");
        }
        if (app.holds.isHeld(object)) {
            return Optional.of(
                    object.key + " is on hold. First run " + CommandHint.about(sync, "hold", object.key, "--release"));
        }
        if (!reclaim.fields().isEmpty() && !isUpdated(object)) {
            return Optional.of(object.key + " is not updated from Git");
        }
        return reclaim.after()
                .otherDeployer()
                .map(rival -> object.key + " is also deployed by " + rival + ". Stop that, then run "
                        + CommandHint.about(sync, "reclaim", object.key));
    }

    private boolean isSettled(ManagedObject object, Reclaim reclaim) {
        return !object.busy
                && (outstanding(object, reclaim).isEmpty()
                        || !refusalOf(object).isEmpty()
                        || !app.enforces(object)
                        || app.holds.isHeld(object));
    }

    private void conclude(ReclaimRequest request, Map<ManagedObject, Reclaim> begun, List<String> refusals) {
        int reclaimed = 0;
        List<ObjectKey> changed = new ArrayList<>();
        for (Map.Entry<ManagedObject, Reclaim> each : begun.entrySet()) {
            ManagedObject object = each.getKey();
            List<KeptField> left = outstanding(object, each.getValue());
            int done = each.getValue().fields().size() - left.size();
            reclaimed += done;
            if (done > 0) {
                changed.add(object.key);
            }
            if (!left.isEmpty() && object.state != null) {
                refusals.add("%s: %s stays as it is: %s"
                        .formatted(
                                object.key,
                                Messages.some(
                                        left.stream()
                                                .map(KeptField::path)
                                                .map(object.paths(app.redactor()))
                                                .toList(),
                                        ", "),
                                refusalOf(object).isEmpty() ? "it could not be written now" : refusalOf(object)));
                app.tracker.revise(object, each.getValue().cancelled(object.state));
            }
            publish(object);
        }
        if (!changed.isEmpty()) {
            app.announce("Reclaimed", "Git wins once on " + Messages.some(changed, ", "));
        }
        String refusal = refusals.isEmpty() ? "" : Messages.some(refusals, "; ");
        if (!refusal.isEmpty()) {
            app.warn("ReclaimRefused", refusal);
        }
        app.status.handledReclaim(request.id(), reclaimed, refusal);
    }

    /** Has the status and the state branch show a reclaim that has not led to a write. */
    private void publish(ManagedObject object) {
        boolean hidden = object.state != null && !object.state.equals(object.reported());
        object.reclaim = null;
        if (hidden && app.inventory.holds(object)) {
            app.inventory.index(object);
            app.journal.revised(object);
        }
    }

    private List<KeptField> outstanding(ManagedObject object, Reclaim reclaim) {
        return object.state == null || !app.inventory.holds(object) ? List.of() : reclaim.outstanding(object.state);
    }

    private static String refusalOf(ManagedObject object) {
        return object.contest == null ? "" : object.contest.refusal;
    }
}

package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.Planner;
import dev.roundtrip.controller.release.Regeneration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Answers the sync and reclaim requests that a user leaves in a GitSync's annotations, each once. */
final class Requests {
    private static final Duration CATCH_UP = Duration.ofSeconds(5);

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

    private void reclaim(ReclaimRequest request) {
        List<Tracked> reclaimed = new ArrayList<>();
        for (Tracked object : List.copyOf(app.inventory.noteworthy.values())) {
            ObjectState before = object.state;
            if (before != null && request.covers(object.key)) {
                ObjectState after = Planner.reclaim(before, request.path().length() == 0 ? null : request.path());
                if (!after.equals(before)) {
                    reclaimed.add(object);
                    app.tracker.revise(object, after);
                }
            }
        }
        if (!reclaimed.isEmpty()) {
            app.announce(
                    "Reclaimed",
                    "Git wins once on "
                            + Faults.some(
                                    reclaimed.stream().map(each -> each.key).toList(), ", "));
        }
        if (Regeneration.due(app.sync(), app.recorder.head().release()).isPresent()) {
            app.announce(
                    "Reclaimed",
                    "The chart generates the values of " + request.object().orElseThrow() + " anew");
            app.deployer.wake();
            return;
        }
        app.mailbox.spawn(() -> {
            app.mailbox.await(() -> reclaimed.stream().noneMatch(object -> object.busy), CATCH_UP);
            app.recorder.saveInBackground();
            app.mailbox.call(() -> {
                app.status.handledReclaim(request.id());
                app.deployer.nudge();
            });
        });
    }
}

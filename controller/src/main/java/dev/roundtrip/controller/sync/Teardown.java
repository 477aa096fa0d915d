package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.Outcome;
import dev.roundtrip.controller.api.Reason;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Backoff;
import dev.roundtrip.controller.plan.Hook;
import dev.roundtrip.controller.plan.PruneGuard;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Ends a deleted GitSync, from a worker. Its objects stay unless its deletion policy says otherwise. */
final class Teardown {
    private final App app;
    private final StateLink state;
    private String answered = "";

    Teardown(App app, StateLink state) {
        this.app = app;
        this.state = state;
    }

    void run() {
        app.mailbox.await(() -> !app.deployer.isRunning(), Duration.ofDays(365));
        Backoff backoff = new Backoff();
        while (true) {
            GitSync sync = app.sync();
            boolean delete = sync.spec().deletionPolicy() == GitSyncSpec.DeletionPolicy.DELETE && !app.isObserving();
            long wakeUps = app.mailbox.ask(app.deployer::wakeUps);
            String request = sync.pendingSync().orElse(answered);
            boolean retryHooks =
                    !request.equals(answered) && SyncToken.parse(request).retryHooks();
            answered = request;
            String obstacle = attempt(sync, delete, retryHooks);
            if (obstacle.isEmpty()) {
                return;
            }
            app.mailbox.call(() -> {
                app.status.blocked(Outcome.failed(
                        Reason.APPLY_FAILED,
                        "The deletion of this GitSync waits: " + obstacle
                                + ". To leave its objects, set spec.deletionPolicy: Orphan"));
                app.status.handledSync(request);
            });
            int left = app.mailbox.ask(app.inventory.dropped::size);
            app.mailbox.await(
                    () -> app.sync().generation() != sync.generation()
                            || app.inventory.dropped.size() != left
                            || app.deployer.wakeUps() != wakeUps
                            || !app.sync().pendingSync().orElse(request).equals(request),
                    backoff.next());
        }
    }

    /** Returns what is in the way, or the empty string when the GitSync has been let go. */
    private String attempt(GitSync sync, boolean delete, boolean retryHooks) {
        try {
            String obstacle = delete ? uninstall(sync, retryHooks) : "";
            if (obstacle.isEmpty()) {
                app.mailbox.call(() -> state.end(delete));
                Finalizer.remove(app.services.api(), app.sync());
            }
            return obstacle;
        } catch (ApiException | Refusal e) {
            return Refusal.explain(e, app.identity());
        }
    }

    private String uninstall(GitSync sync, boolean retryHooks) {
        List<Declaration.HookTarget> targets = app
                .mailbox
                .ask(() -> app.recorder.head().hooks().onDelete())
                .stream()
                .flatMap(manifest -> Hook.of(manifest).stream()
                        .map(hook -> new Declaration.HookTarget(manifest, hook, "the last commit")))
                .toList();
        if (targets.isEmpty()) {
            return deleteObjects(sync);
        }
        Hooks hooks = new Hooks(app, targets);
        Optional<Halt> halt = hooks.begin("deletion", false, retryHooks).or(() -> hooks.run(Hook.Phase.PRE_DELETE));
        String obstacle = halt.map(each -> each.outcome().message()).orElseGet(() -> deleteObjects(sync));
        if (obstacle.isEmpty()) {
            obstacle = hooks.run(Hook.Phase.POST_DELETE)
                    .map(each -> each.outcome().message())
                    .orElse("");
        }
        if (obstacle.isEmpty()) {
            hooks.abandon();
        }
        return obstacle;
    }

    private String deleteObjects(GitSync sync) {
        List<Tracked> objects = app.mailbox.ask(() -> {
            Drops.mark(app, app.inventory.all(), Declaration.NONE, app.deployer.current());
            return List.copyOf(app.inventory.dropped.values());
        });
        app.services.board().awaitRecords();
        // The change may be to Orphan, by somebody who has just seen their mistake.
        BooleanSupplier changed = () -> app.sync().generation() != sync.generation();
        Pruner pruner = new Pruner(app, app.mailbox.ask(app.deployer::current), PruneGuard.Occasion.TEARDOWN, changed);
        for (List<Tracked> stage : app.mailbox.ask(() -> Pruner.inOrder(objects))) {
            boolean gone = pruner.prune(stage);
            if (changed.getAsBoolean()) {
                return "its spec has just changed";
            }
            if (!pruner.failures.isEmpty()) {
                return Faults.some(pruner.failures.values(), "; ");
            }
            if (!gone) {
                List<ObjectKey> going = app.mailbox.ask(() -> stage.stream()
                        .filter(object -> object.deletedBy != null && app.inventory.holds(object))
                        .map(object -> object.key)
                        .toList());
                return "finalizers hold " + Faults.some(going, ", ");
            }
        }
        pruner.notices.forEach(notice -> app.warn("NotPruned", notice));
        return "";
    }
}

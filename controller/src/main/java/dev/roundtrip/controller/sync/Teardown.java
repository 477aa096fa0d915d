package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.deletion.PrunePlan;
import dev.roundtrip.controller.plan.deletion.PruneVerdict;
import dev.roundtrip.controller.plan.order.Hook;
import dev.roundtrip.controller.reconcile.Finalizers;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.journal.StateBranchConnection;
import dev.roundtrip.controller.sync.run.DeployBlocked;
import dev.roundtrip.controller.sync.run.HookRunner;
import dev.roundtrip.controller.sync.run.PruneStep;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.write.Pruner;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ends a deleted GitSync, from a worker. Its objects stay unless its deletion policy says otherwise, and data stays even then. */
final class Teardown {
    /** {@code kubectl delete} takes GitSyncs one by one, so a dependant's deletion may be just about to come. */
    private static final Duration DEPENDANTS_GRACE = Duration.ofSeconds(5);

    private static final Duration DEPENDANTS_POLL = Duration.ofMillis(200);

    /** @param failure true if waiting alone will not end it */
    private record Obstacle(String message, boolean failure) {}

    private final App app;
    private final StateBranchConnection state;
    private final Instant began = Instant.now();
    private String answered = "";
    private List<String> spared = List.of();
    private boolean leavesData;

    /** When nothing was left but what Pods still use. */
    private @Nullable Instant awaitingPodsSince;

    Teardown(App app, StateBranchConnection state) {
        this.app = app;
        this.state = state;
    }

    void run() {
        app.mailbox.await(() -> !app.deployer.isRunning(), Duration.ofDays(365));
        Backoff backoff = new Backoff();
        while (true) {
            awaitDependants();
            GitSync sync = app.sync();
            long wakeUps = app.mailbox.ask(app.deployer::wakeUps);
            String request = sync.pendingSync().orElse(answered);
            boolean retryHooks =
                    !request.equals(answered) && SyncToken.parse(request).retryHooks();
            answered = request;
            Optional<Obstacle> obstacle = attempt(sync, retryHooks);
            if (obstacle.isEmpty()) {
                return;
            }
            report(obstacle.get().message());
            app.mailbox.call(() -> app.status.handledSync(request));
            int left = app.mailbox.ask(app.inventory.dropped::size);
            app.mailbox.await(
                    () -> app.sync().generation() != sync.generation()
                            || app.inventory.dropped.size() != left
                            || app.deployer.wakeUps() != wakeUps
                            || !app.sync().pendingSync().orElse(request).equals(request),
                    backoff.next());
        }
    }

    private void report(String obstacle) {
        app.mailbox.call(() -> app.status.blocked(Outcome.failed(
                Reason.APPLY_FAILED,
                "The deletion of this GitSync waits: " + obstacle
                        + ". To leave its objects, set spec.deletionPolicy: Orphan")));
    }

    /** A dependant in another namespace may be anybody's, so it must not be able to hold this GitSync for good. */
    private void awaitDependants() {
        for (String reported = ""; app.sync().deletesObjects(); app.mailbox.pause(DEPENDANTS_POLL)) {
            GitSync sync = app.sync();
            List<GitSync> dependants = app.services.peers().dependants(sync);
            List<String> going = dependants.stream()
                    .filter(other ->
                            other.deleting() && (other.namespace().equals(sync.namespace()) || !isOverdue(sync)))
                    .map(other -> other.namespace().equals(sync.namespace())
                                    || app.api.user().isEmpty()
                            ? "GitSync " + other.id()
                            : "a GitSync in another namespace")
                    .distinct()
                    .toList();
            if (going.isEmpty() && (dependants.isEmpty() || Instant.now().isAfter(began.plus(DEPENDANTS_GRACE)))) {
                return;
            }
            String obstacle =
                    going.isEmpty() ? reported : "what depends on it goes first: " + Messages.some(going, ", ");
            if (!obstacle.equals(reported)) {
                reported = obstacle;
                report(obstacle);
            }
        }
    }

    /** Returns what is in the way, or empty when the GitSync has been let go. */
    private Optional<Obstacle> attempt(GitSync sync, boolean retryHooks) {
        try {
            boolean complete = sync.deletesObjects();
            if (sync.deletesObjects() && hasLostCheckpoint(sync)) {
                complete = false;
                reportLostCheckpoint(sync);
            } else if (sync.deletesObjects()) {
                Optional<String> gone = Stream.of(sync.namespace(), sync.targetNamespace())
                        .distinct()
                        .filter(this::isGoing)
                        .findFirst();
                Optional<Obstacle> obstacle = gone.isEmpty() ? uninstall(sync, retryHooks) : salvage(sync, gone.get());
                if (obstacle.filter(each -> gone.isEmpty() || !(each.failure() || isOverdue(sync)))
                        .isPresent()) {
                    return obstacle;
                }
                spared.forEach(notice -> app.warn("NotPruned", notice));
                gone.ifPresent(namespace -> reportGone(sync, namespace, obstacle));
                complete = obstacle.isEmpty() && !leavesData;
            }
            boolean removeFolder = complete;
            app.mailbox.call(() -> state.end(removeFolder));
            if (sync.deletesObjects()) {
                discardCheckpoint();
            }
            Finalizers.remove(app.ownApi, app.sync());
            return Optional.empty();
        } catch (CancellationException e) {
            throw e;
        } catch (RuntimeException e) {
            return failure(e);
        }
    }

    /**
     * The namespace takes the hooks' place to run and perhaps the identity's rights with it. What those rights still
     * allow is deleted. Whoever deleted the GitSync's own namespace has not asked for cloud resources to go.
     */
    private Optional<Obstacle> salvage(GitSync sync, String namespace) {
        try {
            return deleteObjects(sync, !namespace.equals(sync.namespace()));
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return failure(e);
        }
    }

    /** Its Secrets have no owner, so nothing would delete them if the controller stopped just after the GitSync has gone. */
    private void discardCheckpoint() {
        try {
            app.recorder.discard();
        } catch (ApiException e) {
            app.log("The checkpoint could not be deleted yet: " + e.text());
        }
    }

    private boolean hasLostCheckpoint(GitSync sync) {
        return !sync.status().history().isEmpty()
                && app.mailbox.ask(() -> app.recorder.head().revision().isEmpty() && app.inventory.size() == 0);
    }

    private void reportLostCheckpoint(GitSync sync) {
        if (!sync.finalizers().contains(MetadataKeys.FINALIZER)) {
            // The teardown has ended before, and somebody else's finalizer holds the GitSync.
            return;
        }
        warnAtEnd(
                sync,
                isGoing(sync.namespace()),
                ("The checkpoint of GitSync %s is gone, so it ends without deleting its objects. They have the annotation"
                                + " %s: %1$s. Delete them by hand")
                        .formatted(sync.id(), MetadataKeys.SYNC));
    }

    private void reportGone(GitSync sync, String namespace, Optional<Obstacle> obstacle) {
        String message = "Namespace %s is terminating or gone, so GitSync %s ends without delete hooks"
                        .formatted(namespace, sync.id())
                + obstacle.map(each -> ", and leaves what it could not delete: " + each.message())
                        .orElse("")
                + (spared.isEmpty() ? "" : ". " + Messages.some(spared, "; "));
        warnAtEnd(sync, namespace.equals(sync.namespace()), message);
    }

    /** @param terminating whether the GitSync's namespace is, and so takes no new Events */
    private void warnAtEnd(GitSync sync, boolean terminating, String message) {
        app.log(message);
        String home = terminating ? app.services.settings().namespace() : sync.namespace();
        app.services.events().postIn(home, sync, "TeardownEnded", app.redactor().text(message));
    }

    private Optional<Obstacle> uninstall(GitSync sync, boolean retryHooks) {
        List<DesiredState.HookTarget> targets = app
                .mailbox
                .ask(() -> app.recorder.head().hooks().onDelete())
                .stream()
                .flatMap(manifest -> Hook.of(manifest).stream()
                        .map(hook -> new DesiredState.HookTarget(manifest, hook, "the last commit")))
                .toList();
        if (targets.isEmpty()) {
            return deleteObjects(sync, true);
        }
        HookRunner hooks = new HookRunner(app, targets);
        Optional<Obstacle> obstacle = hooks.begin("deletion", false, retryHooks)
                .or(() -> hooks.run(Hook.Phase.PRE_DELETE))
                .map(Teardown::obstacleOf)
                .or(() -> deleteObjects(sync, true))
                .or(() -> hooks.run(Hook.Phase.POST_DELETE).map(Teardown::obstacleOf));
        if (obstacle.isEmpty()) {
            hooks.abandon();
        }
        return obstacle;
    }

    /** @param asked false if the GitSync only goes along with something else */
    private Optional<Obstacle> deleteObjects(GitSync sync, boolean asked) {
        app.mailbox.call(() -> PruneStep.mark(app, app.inventory.all(), DesiredState.NONE, app.deployer.current()));
        app.services.board().awaitRecords();
        // The change may be to Orphan, by somebody who has just seen their mistake.
        BooleanSupplier changed = () -> app.sync().generation() != sync.generation();
        boolean cloudMayGo = asked && !sync.annotations().containsKey(MetadataKeys.DELETED_BY);
        Pruner pruner = new Pruner(
                app, app.mailbox.ask(app.deployer::current), PruneGuard.Occasion.TEARDOWN, cloudMayGo, changed);
        PrunePlan plan = pruner.plan(Set.of(), OptionalInt.empty());
        for (List<ManagedObject> stage : pruner.stages()) {
            List<ObjectKey> left =
                    pruner.prune(stage, plan).stream().map(object -> object.key).toList();
            if (changed.getAsBoolean()) {
                return Optional.of(new Obstacle("its spec has just changed", false));
            }
            if (!pruner.failures.isEmpty()) {
                return Optional.of(new Obstacle(Messages.some(pruner.failures.values(), "; "), true));
            }
            if (!left.isEmpty()) {
                return Optional.of(new Obstacle("finalizers hold " + Messages.some(left, ", "), false));
            }
        }
        List<String> inUse = describe(plan, PruneVerdict.Kind.WAIT).toList();
        Instant since = Objects.requireNonNullElseGet(awaitingPodsSince, Instant::now);
        awaitingPodsSince = since;
        if (!inUse.isEmpty() && Instant.now().isBefore(since.plus(sync.spec().timeout()))) {
            return Optional.of(new Obstacle(Messages.some(inUse, "; "), false));
        }
        spared = Stream.of(PruneVerdict.Kind.DATA, PruneVerdict.Kind.KEEP, PruneVerdict.Kind.WAIT)
                .flatMap(kind -> describe(plan, kind))
                .toList();
        // The record has the identifiers with which a cloud resource that stays can be adopted or restored.
        leavesData = !plan.with(PruneVerdict.Kind.DATA).isEmpty()
                || app.mailbox.ask(() -> app.inventory.dropped.values().stream().anyMatch(pruner::isCloud));
        return Optional.empty();
    }

    private static Stream<String> describe(PrunePlan plan, PruneVerdict.Kind kind) {
        return plan.with(kind).entrySet().stream().map(held -> held.getKey() + " is not pruned: " + held.getValue());
    }

    /** If the controller may not look, the namespace is taken to be there. */
    private boolean isGoing(String namespace) {
        try {
            return app.services
                    .api()
                    .find(ApiResource.NAMESPACES.path("", namespace))
                    .map(found -> found.path("metadata").has("deletionTimestamp"))
                    .orElse(true);
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return false;
        }
    }

    private boolean isOverdue(GitSync sync) {
        return Instant.now().isAfter(began.plus(sync.spec().timeout()));
    }

    private Optional<Obstacle> failure(RuntimeException e) {
        return Optional.of(new Obstacle(ApiErrors.explain(e, app.identity(), null), true));
    }

    private static Obstacle obstacleOf(DeployBlocked halt) {
        return new Obstacle(halt.outcome().message(), halt.outcome().isFalse());
    }
}

package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.deletion.PruneReview;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.fleet.Peers;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.plan.deletion.ObjectDependencies;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.deletion.PrunePlan;
import dev.roundtrip.controller.plan.deletion.PruneVerdict;
import dev.roundtrip.controller.plan.deletion.RenderChange;
import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.controller.plan.order.Stage;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.deploy.Survey;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.write.OwnerResolver;
import dev.roundtrip.controller.sync.write.Pruner;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The objects that a commit has dropped, from noting that to pruning them. */
public final class PruneStep {
    /** Filled in by one call of {@link #prune}. */
    static final class Result {
        final Map<ObjectKey, String> failures = new HashMap<>();
        final List<String> notices = new ArrayList<>();
        final List<ApprovalItem> approvable = new ArrayList<>();

        /** The GitSyncs that pruning waits for. */
        final Set<String> late = new TreeSet<>();

        /** Why approval is needed, or the empty string. */
        String cause = "";

        int pruned;

        /** Whether some must wait for something that comes by itself, which is no failure. */
        boolean postponed;

        private void postpone(String notice) {
            postponed = true;
            notices.add(notice);
        }
    }

    private final App app;
    private final DeployRun.Job job;

    PruneStep(App app, DeployRun.Job job) {
        this.app = app;
        this.job = job;
    }

    /** On the loop: takes in a render, and notes what its drops are to be measured against. */
    public static void rendered(App app, DeployRun.Job job, Survey survey, DesiredState declaration) {
        Set<ObjectKey> before = Set.copyOf(app.inventory.dropped.keySet());
        int objects = app.inventory.count();
        Set<ObjectKey> added = survey.open().stream()
                .map(DesiredState.Target::key)
                .filter(key -> before.contains(key)
                        || Optional.ofNullable(app.inventory.get(key))
                                .filter(ManagedObject::isRemembered)
                                .isEmpty())
                .collect(Collectors.toSet());
        mark(app, survey.doubtful(), declaration, job.revision());
        Set<ObjectKey> dropped = app.inventory.dropped.keySet();
        Set<ObjectKey> fresh =
                dropped.stream().filter(key -> !before.contains(key)).collect(Collectors.toSet());
        GitSyncStatus status = job.sync().status();
        boolean newCommit = !job.revision().id().equals(status.appliedRevision());
        Approvals approvals = app.recorder.head().approvals();
        if (approvals.spec().origin().isEmpty()
                && (!newCommit || status.observedGeneration() != job.sync().generation())) {
            // The checkpoint is from a release that rendered by other rules, or under a spec that has changed since.
            approvals = approvals.withUnknownOrigin();
        }
        RenderChange change =
                new RenderChange(PruneReview.specOf(job.sync()), newCommit, objects, dropped, fresh, added);
        app.recorder.set(app.recorder.head().with(approvals.rendered(change)));
    }

    /** On the loop: notes which objects the commit has dropped, so that none of them is created again. */
    public static void mark(App app, List<ManagedObject> among, DesiredState declaration, Revision revision) {
        for (ManagedObject object : among) {
            boolean declared = declaration.targets.containsKey(object.key);
            if (!declared && !object.isRemembered()) {
                app.inventory.forget(object);
            } else if (!declared
                    && !object.busy
                    && (!object.owned || object.isMissing() || declaration.isHook(object.key))) {
                app.deployer.credit(revision);
                app.journal.removed(object, revision);
                app.inventory.forget(object);
            } else if (declared != object.standing.isInGit()) {
                boolean back = object.standing == ObjectCheckpoint.Standing.RETIRED;
                object.standing = declared ? ObjectCheckpoint.Standing.DECLARED : ObjectCheckpoint.Standing.DROPPED;
                object.deletedBy = null;
                app.inventory.changed(object);
                if (back) {
                    app.deployer.credit(revision);
                    app.journal.declared(object, revision);
                    app.healer.consider(object);
                }
            }
        }
    }

    /** On the loop: whether any is yet to be deleted or held back. */
    boolean areFresh() {
        return app.inventory.dropped.values().stream()
                .anyMatch(object -> object.standing == ObjectCheckpoint.Standing.DROPPED && object.deletedBy == null);
    }

    /** From the deploy's worker, once the commit has applied. */
    Result prune(Set<ObjectKey> written, Set<ObjectKey> declared) {
        Result result = new Result();
        if (app.mailbox.ask(app.inventory.dropped::isEmpty)) {
            update(approvals -> approvals.planned(new PrunePlan(List.of(), List.of(), OptionalInt.empty())));
        } else {
            if (app.mailbox.ask(this::areFresh)
                    && written.stream().anyMatch(key -> Stage.of(key) == Stage.DEFINITIONS)) {
                // The version at which a dropped object was watched may just have stopped being served.
                app.lookout.watchRemembered(true);
            }
            try {
                prune(declared, result);
            } catch (ApiException e) {
                String why = "Nothing is pruned until it is known what that would take along: "
                        + ApiErrors.explain(e, app.identity(), null);
                result.failures.put(
                        ApiResource.GIT_SYNCS.key(
                                job.sync().namespace(), job.sync().name()),
                        why);
            }
        }
        update(approvals -> approvals.finished(app.inventory.dropped.keySet()));
        return result;
    }

    private void prune(Set<ObjectKey> declared, Result result) {
        Pruner pruner = new Pruner(app, job.revision(), PruneGuard.Occasion.DROPPED, false, job.stopped());
        result.late.addAll(lateSiblings(pruner));
        PrunePlan plan = pruner.plan(
                declared,
                app.mailbox.ask(() ->
                        PruneReview.baseline(job.sync(), app.recorder.head().approvals())));
        describe(plan, result);
        if (!result.late.isEmpty()) {
            result.postponed = true;
            result.notices.addFirst(
                    "Pruning waits, up to spec.timeout, until it is clear that nothing has moved to GitSync "
                            + Messages.some(result.late, ", "));
            return;
        }
        update(approvals -> approvals.planned(plan));
        if (!plan.with(PruneVerdict.Kind.DELETE).isEmpty()) {
            // Otherwise a successor that cannot reach Git would take the deletions for drift.
            app.recorder.save();
        }
        List<List<ManagedObject>> stages = pruner.stages();
        for (int i = 0; i < stages.size(); i++) {
            List<ManagedObject> left = pruner.prune(stages.get(i), plan);
            List<List<ManagedObject>> later = stages.subList(i + 1, stages.size());
            boolean blocks = app.mailbox.ask(() -> blocks(left, later, pruner, plan));
            List<ObjectKey> terminating = left.stream()
                    .map(object -> object.key)
                    .filter(key -> !pruner.failures.containsKey(key))
                    .toList();
            if (!terminating.isEmpty()) {
                result.postpone("Pruning %s once the finalizers of %s have run"
                        .formatted(blocks ? "goes on" : "ends", Messages.some(terminating, ", ")));
            }
            if (blocks) {
                break;
            }
        }
        result.postponed |= !pruner.changed.isEmpty();
        result.pruned = pruner.deleted.get();
        result.failures.putAll(pruner.failures);
        List<ObjectKey> data = plan.with(PruneVerdict.Kind.DATA).keySet().stream()
                .filter(pruner.retired::contains)
                .toList();
        if (!data.isEmpty()) {
            app.warn("NotPruned", "Held back as data: " + Messages.some(data, ", ") + ". " + howToDelete(job.sync()));
        }
    }

    /**
     * Whether custom resources that have not gone yet hold up the later stages, which may hold their operator or its rights.
     * Only ConfigMaps and Secrets that they do not name may go ahead, and not even those for a cloud resource.
     */
    private static boolean blocks(
            List<ManagedObject> left, List<List<ManagedObject>> later, Pruner pruner, PrunePlan plan) {
        List<ManagedObject> custom =
                left.stream().filter(object -> !BuiltInKinds.has(object.key)).toList();
        Set<ObjectKey> needs = custom.stream()
                .flatMap(object -> Stream.ofNullable(object.live))
                .flatMap(live -> ObjectDependencies.of(live.tree()).stream())
                .collect(Collectors.toSet());
        boolean cloud = custom.stream().anyMatch(pruner::isCloud);
        return !custom.isEmpty()
                && later.stream()
                        .flatMap(List::stream)
                        .map(object -> object.key)
                        .filter(key -> Pruner.isToGo(plan, key))
                        .anyMatch(key -> cloud || needs.contains(key) || !(key.isSecret() || key.is("", "ConfigMap")));
    }

    private void describe(PrunePlan plan, Result result) {
        result.cause = plan.cause();
        plan.with(PruneVerdict.Kind.WAIT)
                .forEach((key, why) -> result.postpone("Pruning of " + key + " waits for the rollout: " + why));
        plan.with(PruneVerdict.Kind.DATA)
                .forEach((key, why) ->
                        result.notices.add(key + " is not pruned: " + why + ". " + howToDelete(job.sync())));
        plan.with(PruneVerdict.Kind.KEEP).forEach((key, why) -> result.notices.add(key + " is not pruned: " + why));
        app.mailbox.call(() -> {
            for (PruneVerdict.Kind kind : List.of(PruneVerdict.Kind.APPROVAL, PruneVerdict.Kind.DATA)) {
                plan.with(kind)
                        .forEach((key, why) -> Optional.ofNullable(app.inventory.get(key))
                                .ifPresent(object -> result.approvable.add(new ApprovalItem(
                                        ApprovalItem.Action.PRUNE,
                                        key,
                                        object.appliedUid,
                                        kind == PruneVerdict.Kind.DATA,
                                        why))));
            }
        });
    }

    static String howToDelete(GitSync sync) {
        return "To delete it, mark it %s: \"true\", or run %s"
                .formatted(MetadataKeys.PRUNE, CommandHint.of(sync, "approve", "--with-data"));
    }

    private void update(UnaryOperator<Approvals> change) {
        app.mailbox.call(() -> {
            SyncCheckpoint head = app.recorder.head();
            app.recorder.set(head.with(change.apply(head.approvals())));
        });
    }

    /** The GitSyncs that could be receiving a dropped object, for as long as pruning waits for them. */
    private Set<String> lateSiblings(Pruner pruner) {
        if (!app.mailbox.ask(
                () -> pruner.mayDelete() && Instant.now().isBefore(app.deployer.deadlineFor("siblings")))) {
            return Set.of();
        }
        Peers peers = app.services.peers();
        Set<String> late = new TreeSet<>(app.services
                .board()
                .awaitSiblings(app.id, other -> peers.inOtherShard(other).isEmpty(), OwnerResolver.PATIENCE));
        late.addAll(peers.late(
                OwnerRegistry.Following.of(
                        job.sync().spec().source(), job.revision().branch()),
                job.revision().id()));
        return late;
    }
}

package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.api.status.ShardHandover;
import dev.roundtrip.controller.apply.ReplacementGuard;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.deletion.CrdChangeGuard;
import dev.roundtrip.controller.fleet.Peers;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.controller.plan.order.Hook;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.release.InstallEvidence;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.report.ObjectReport;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Listing;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** One attempt, on a worker, to bring the cluster to a commit. The loop goes on undoing drift meanwhile. */
public final class DeployRun {
    /**
     * @param request what a user asked for, beyond a fetch
     * @param polled whether it is time to look for a new version of the chart
     * @param stopped true once nothing more may be written
     */
    public record Job(GitSync sync, Revision revision, SyncToken request, boolean polled, BooleanSupplier stopped) {}

    private final App app;
    private final Job job;
    private final DesiredState declaration;
    private final ServedKinds kinds;
    private final Optional<ChartRelease> release;
    private final PruneStep drops;

    public final DeployProblems problems = new DeployProblems();
    public final List<String> notices = new ArrayList<>();
    public final Set<ObjectKey> written = new HashSet<>();
    public final List<ApprovalItem> approvable = new ArrayList<>();
    public int pruned;

    /** Why a prune needs approval, or the empty string. */
    private String largePrune = "";

    private Set<ObjectKey> inOtherShards = Set.of();
    private final Set<String> awaitedGitSyncs = new HashSet<>();

    /** Whether something has been put off that is no failure: a prune, or an object that is switched off. */
    public boolean postponed;

    public DeployRun(App app, Job job, DesiredState declaration, ServedKinds kinds, Optional<ChartRelease> release) {
        this.release = release;
        this.app = app;
        this.job = job;
        this.declaration = declaration;
        this.kinds = kinds;
        this.drops = new PruneStep(app, job);
    }

    /**
     * Returns what the deploy waits for. Other failures are in {@link #problems}.
     *
     * @param open the {@code Survey}'s
     */
    public Optional<DeployBlocked> run(List<DesiredState.Target> open) {
        DeployProblems found = new DeployProblems();
        watch(app, app.mailbox.ask(() -> unwatched(open)), kinds, found);
        problems.refused.putAll(found.refused);
        if (job.sync().spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            problems.unserved.putAll(found.unserved);
            app.mailbox.call(() -> open.forEach(this::observe));
            return Optional.empty();
        }
        List<DesiredState.Target> differing = app.mailbox.ask(() -> differing(open));
        inOtherShards = app.mailbox.ask(() -> app.claims
                .shards
                .ownersOf(differing.stream().map(DesiredState.Target::key).toList())
                .keySet());
        String render = declaration.hooks.isEmpty()
                ? ""
                : release.map(chart -> chart.revision() + " " + chart.digest())
                        .orElseGet(() -> job.sync().targetNamespace() + " " + declaration.digest());
        HookRunner hooks = new HookRunner(app, declaration.hooks);
        boolean idle = differing.isEmpty() && !hooks.areDue(render) && !app.mailbox.ask(drops::areFresh);
        RestoreStep restore = new RestoreStep(app, job, declaration, problems);
        Optional<DeployBlocked> halt = (idle ? Optional.<DeployBlocked>empty() : DependencyGate.check(app, job))
                .or(() -> restore.prepare(differing));
        if (halt.isEmpty() && hooks.areDue(render)) {
            halt = hooks.begin(render, isInstall(hooks), job.request().retryHooks());
        }
        return halt.or(() -> proceed(
                restore, changes(differing, found.unserved), Optional.of(hooks).filter(_ -> hooks.areDue(render))));
    }

    /** What waits for {@code roundtrip approve}, bar data, which is only held back. */
    public Optional<Outcome> awaitingApproval() {
        List<String> waiting = approvable.stream()
                .filter(item -> !item.data())
                .map(item ->
                        item.action() == ApprovalItem.Action.PRUNE ? item.key().toString() : item.toString())
                .toList();
        return waiting.isEmpty()
                ? Optional.empty()
                : Optional.of(Outcome.failed(
                        Reason.AWAITING_APPROVAL,
                        "%s. If that is meant, run %s. If not, take back the commit or the change of the spec. Waiting: %s"
                                .formatted(
                                        largePrune.isEmpty()
                                                ? "A CRD of the chart would lose what is stored"
                                                : largePrune,
                                        CommandHint.of(job.sync(), "approve"),
                                        Listing.of(waiting, GitSyncStatus.LISTED))));
    }

    /** What the GitSyncs of other shards need to know. */
    public ShardHandover handover() {
        Peers peers = app.services.peers();
        return new ShardHandover(
                inOtherShards.stream()
                        .filter(key -> !written.contains(key))
                        .map(peers::digestOf)
                        .toList(),
                awaitedGitSyncs.stream()
                        .filter(other -> peers.inOtherShard(other).isPresent())
                        .toList());
    }

    private boolean isInstall(HookRunner hooks) {
        return release.map(chart -> chart.revision() == 1)
                .orElseGet(() -> hooks.isInstalling()
                        || app.mailbox.ask(() -> app.recorder.head().revision().isEmpty() && !isInstalled()));
    }

    private boolean isInstalled() {
        return declaration.targets.values().stream().anyMatch(target -> {
            ManagedObject object = app.inventory.get(target.key());
            return object != null && object.live != null && InstallEvidence.provesInstall(target.manifest());
        });
    }

    private Optional<DeployBlocked> proceed(
            RestoreStep restore, List<DesiredState.Target> changes, Optional<HookRunner> hooks) {
        WaveRunner order = new WaveRunner(app, job, declaration, problems, hooks);
        if (!changes.isEmpty() || (hooks.isPresent() && !declaration.hooks.isEmpty())) {
            app.mailbox.call(app.deployer::writing);
        }
        Optional<DeployBlocked> halt = Optional.empty();
        boolean begun;
        try (StageApplier rollout = new StageApplier(app, job, declaration, problems, restore, changes)) {
            rollout.rehearse(
                    hooks.filter(due -> !due.haveSucceeded(due.before())).isPresent());
            begun = problems.refused.isEmpty();
            if (begun) {
                halt = order.write(rollout, changes);
            }
            written.addAll(rollout.written);
        }
        approvable.addAll(problems.unapproved.values());
        for (ApprovalItem held : problems.unreplaced.values()) {
            approvable.add(held);
            notices.add(held.key() + " is not replaced, and so differs from Git: " + held.why() + ". "
                    + PruneStep.howToDelete(job.sync()));
        }
        if (halt.isEmpty() && !problems.holdsUpPruning() && !job.stopped().getAsBoolean()) {
            app.mailbox.call(() -> app.takeover.applied(job.sync()));
            PruneStep.Result dropped = drops.prune(written, declaration.targets.keySet());
            pruned = dropped.pruned;
            postponed |= dropped.postponed;
            largePrune = dropped.cause;
            problems.unpruned.putAll(dropped.failures);
            notices.addAll(dropped.notices);
            approvable.addAll(dropped.approvable);
            awaitedGitSyncs.addAll(dropped.late);
            halt = order.conclude();
        }
        boolean failed = begun
                && !job.stopped().getAsBoolean()
                && (!problems.refused.isEmpty()
                        || halt.filter(each -> each.outcome().isFalse()).isPresent());
        if (failed && hooks.isPresent()) {
            hooks.get()
                    .run(Hook.Phase.FAILURE)
                    .ifPresent(wait -> notices.add(wait.outcome().message()));
            if (problems.refused.isEmpty() && halt.filter(DeployBlocked::retry).isEmpty()) {
                hooks.get().abandon();
            }
        }
        return halt;
    }

    /** Starts watching the targets whose kinds are served, and notes why the others cannot be. */
    static void watch(App app, Collection<DesiredState.Target> targets, ServedKinds kinds, DeployProblems problems) {
        Map<ObjectKey, ApiResource> served = new HashMap<>();
        targets.forEach(target -> DesiredState.resourceOf(target.manifest(), kinds)
                .ifPresent(resource -> served.put(target.key(), resource)));
        Map<ObjectKey, ApiException> failures = app.lookout.watch(served);
        boolean outdated = failures.values().stream().anyMatch(ApiErrors::isUnknownKind);
        ServedKinds now = outdated ? app.services.discovery().refresh() : kinds;
        for (DesiredState.Target target : targets) {
            ApiException failure = failures.get(target.key());
            if (!served.containsKey(target.key())
                    || (failure != null
                            && DesiredState.resourceOf(target.manifest(), now).isEmpty())) {
                problems.unserved.put(target.key(), target + ": " + DesiredState.whyUnserved(target.manifest(), now));
            } else if (failure != null) {
                (ApiErrors.isUnknownKind(failure) ? problems.unserved : problems.refused)
                        .put(target.key(), target + ": " + ApiErrors.explain(failure, app.identity(), null));
            }
        }
    }

    private List<DesiredState.Target> unwatched(List<DesiredState.Target> open) {
        return open.stream()
                .filter(target -> {
                    ManagedObject object = app.inventory.get(target.key());
                    return object == null || !object.isWatchedFor(target.manifest());
                })
                .toList();
    }

    /** The objects to write, all claimed. None, if it is already clear that the commit cannot apply. */
    private List<DesiredState.Target> changes(List<DesiredState.Target> differing, Map<ObjectKey, String> unserved) {
        Set<ObjectKey> keys = differing.stream().map(DesiredState.Target::key).collect(Collectors.toSet());
        unserved.forEach((key, why) -> {
            if (!keys.contains(key)
                    || declaration.definitionOf(key).filter(keys::contains).isEmpty()) {
                problems.unserved.put(key, why);
            }
        });
        differing.stream()
                .filter(target -> !target.fault().isEmpty())
                .forEach(target -> problems.refused.put(target.key(), target + ": " + target.fault()));
        if (!problems.refused.isEmpty()) {
            return List.of();
        }
        keys.removeIf(problems::has);
        Map<ObjectKey, String> taken = app.claims.take(keys);
        awaitedGitSyncs.addAll(taken.values());
        for (DesiredState.Target target : differing) {
            String owner = taken.get(target.key());
            if (owner != null && target.chartCrd()) {
                notices.add(target.key() + " is left to GitSync " + owner + ", which declared it first");
            } else if (owner != null) {
                problems.foreign.put(
                        target.key(),
                        target.key() + " belongs to GitSync " + owner + ": remove it from one of the two");
            } else if (target.chartCrd() && !problems.has(target.key())) {
                requireApprovalIfLossy(target);
            }
        }
        return differing.stream()
                .filter(target -> !problems.has(target.key()) && !taken.containsKey(target.key()))
                .filter(target -> declaration
                        .definitionOf(target.key())
                        .filter(problems.unapproved::containsKey)
                        .isEmpty())
                .toList();
    }

    /** A chart often brings a CRD that others use too, and may bring an older one than they have installed. */
    private void requireApprovalIfLossy(DesiredState.Target crd) {
        ManagedObject object = app.mailbox.ask(() -> app.inventory.track(crd.key()));
        Manifest live = app.mailbox.ask(() -> Optional.ofNullable(object.live)).orElse(null);
        if (live == null) {
            return;
        }
        Approvals approvals = app.mailbox.ask(() -> app.recorder.head().approvals());
        new CrdChangeGuard(app.api)
                .lossFrom(live.tree(), crd.manifest().tree())
                .map(why -> new ApprovalItem(
                        ApprovalItem.Action.CHANGE,
                        crd.key(),
                        ReplacementGuard.fingerprint(live, crd.manifest()),
                        false,
                        why))
                .filter(change -> !approvals.allows(change.key(), change.fingerprint()))
                .ifPresent(change -> problems.unapproved.put(crd.key(), change));
        if (problems.has(crd.key()) && !app.mailbox.ask(() -> object.owned)) {
            app.services.board().release(crd.key(), app.id);
        }
    }

    /** The objects that are not as the commit wants them, bar those that a marker says to leave alone. */
    private List<DesiredState.Target> differing(List<DesiredState.Target> open) {
        List<DesiredState.Target> differing = new ArrayList<>();
        for (DesiredState.Target target : open) {
            ManagedObject object = app.inventory.get(target.key());
            boolean exists = object != null && object.live != null;
            if (target.handling() == WritePolicy.NONE
                    || (exists && !target.handling().updates())) {
                if (exists) {
                    observe(target);
                }
            } else if (differs(target)) {
                if (object != null && object.live != null && WritePolicy.isReconcileDisabled(object.live)) {
                    notices.add(target.key() + " is not written while it is marked " + WritePolicy.RECONCILE
                            + ": disabled");
                    postponed = true;
                } else {
                    differing.add(target);
                }
            }
        }
        return differing;
    }

    private boolean differs(DesiredState.Target target) {
        ManagedObject object = app.inventory.get(target.key());
        ObjectState state = object == null ? null : object.state;
        if (object == null || state == null) {
            return true;
        }
        boolean differs = !object.isAt(target.manifest(), app.id);
        if (differs) {
            state.otherDeployer()
                    .ifPresent(rival ->
                            problems.foreign.put(object.key, ObjectReport.rivalry(job.sync(), object.key, rival)));
        }
        return differs;
    }

    /** Holds an object to its new manifest without writing anything. */
    private void observe(DesiredState.Target target) {
        ManagedObject object = app.inventory.get(target.key());
        if (object == null
                || !object.loaded
                || problems.has(object.key)
                || target.manifest().equals(object.declared())) {
            return;
        }
        object.state = object.live == null
                ? null
                : ObjectPlanner.adopt(object.state, target.manifest(), object.live.tree(), app.context(object.key));
        object.pending = object.state == null ? target.manifest() : null;
        app.inventory.changed(object);
        app.deployer.credit(job.revision());
        app.journal.declared(object, job.revision());
    }
}

package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Kinds;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.Planner;
import dev.roundtrip.controller.plan.PruneGuard;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** One attempt, on a worker, to bring the cluster to a commit. The loop goes on undoing drift meanwhile. */
final class Deploy {
    /**
     * @param siblingsDue until when pruning waits for GitSyncs that could be receiving a dropped object
     * @param stopped true once nothing more may be written
     */
    record Job(GitSync sync, Revision revision, Instant siblingsDue, BooleanSupplier stopped) {}

    private final App app;
    private final Job job;
    private final Declaration declaration;
    private final Kinds kinds;

    final Problems problems = new Problems();
    final List<String> notices = new ArrayList<>();
    final Set<ObjectKey> written = new HashSet<>();
    int pruned;

    /** Whether pruning has been put off until other GitSyncs have rendered the commit. */
    boolean postponed;

    Deploy(App app, Job job, Declaration declaration, Kinds kinds) {
        this.app = app;
        this.job = job;
        this.declaration = declaration;
        this.kinds = kinds;
    }

    void run() {
        Problems found = new Problems();
        watch(app, app.mailbox.ask(this::unwatched), kinds, found);
        problems.refused.putAll(found.refused);
        if (job.sync().spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            problems.unserved.putAll(found.unserved);
            app.mailbox.call(this::observe);
            return;
        }
        List<Declaration.Target> changes = changes(found.unserved);
        if (!changes.isEmpty()) {
            app.mailbox.call(app.deployer::writing);
            Rollout rollout = new Rollout(app, job, declaration, problems, changes);
            rollout.run();
            written.addAll(rollout.written);
        }
        if (!problems.holdsUpPruning() && !job.stopped().getAsBoolean()) {
            prune();
        }
    }

    /** Starts watching the targets whose kinds are served, and notes why the others cannot be. */
    static void watch(App app, Collection<Declaration.Target> targets, Kinds kinds, Problems problems) {
        Map<ObjectKey, Resource> served = new HashMap<>();
        targets.forEach(target -> Declaration.resourceOf(target.manifest(), kinds)
                .ifPresent(resource -> served.put(target.key(), resource)));
        Map<ObjectKey, ApiException> failures = app.lookout.watch(served);
        boolean outdated = failures.values().stream().anyMatch(Refusal::isAboutKind);
        Kinds now = outdated ? app.services.discovery().refresh() : kinds;
        for (Declaration.Target target : targets) {
            ApiException failure = failures.get(target.key());
            if (!served.containsKey(target.key())
                    || (failure != null
                            && Declaration.resourceOf(target.manifest(), now).isEmpty())) {
                problems.unserved.put(target.key(), target + ": " + Declaration.whyUnserved(target.manifest(), now));
            } else if (failure != null) {
                (Refusal.isAboutKind(failure) ? problems.unserved : problems.refused)
                        .put(target.key(), target + ": " + Refusal.explain(failure, app.identity()));
            }
        }
    }

    /** On the loop: notes which objects the commit has dropped, so that none of them is created again. */
    static void markDropped(App app, Declaration declaration, Revision revision) {
        for (Tracked object : app.inventory.all()) {
            boolean declared = declaration.targets.containsKey(object.key);
            if (!declared && !object.isRemembered()) {
                app.inventory.forget(object);
            } else if (!declared && !object.busy && (!object.owned || object.isMissing())) {
                app.deployer.credit(revision);
                app.journal.removed(object, revision);
                app.inventory.forget(object);
            } else if (declared != object.standing.isInGit()) {
                boolean back = object.standing == Remembered.Standing.RETIRED;
                object.standing = declared ? Remembered.Standing.DECLARED : Remembered.Standing.DROPPED;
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

    private List<Declaration.Target> unwatched() {
        return declaration.targets.values().stream()
                .filter(target -> {
                    Tracked object = app.inventory.get(target.key());
                    return object == null
                            || !object.loaded
                            || object.version.isEmpty()
                            || object.resource == null
                            || !object.resource
                                    .apiVersion()
                                    .equals(target.manifest().apiVersion());
                })
                .toList();
    }

    /** The objects to write, all claimed. None, if it is already clear that the commit cannot apply. */
    private List<Declaration.Target> changes(Map<ObjectKey, String> unserved) {
        List<Declaration.Target> differing = app.mailbox.ask(() ->
                declaration.targets.values().stream().filter(this::differs).toList());
        Set<ObjectKey> keys = differing.stream().map(Declaration.Target::key).collect(Collectors.toSet());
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
        new Claims(app)
                .take(keys)
                .forEach((key, owner) -> problems.foreign.put(
                        key, key + " belongs to GitSync " + owner + ": remove it from one of the two"));
        return differing.stream().filter(target -> !problems.has(target.key())).toList();
    }

    private boolean differs(Declaration.Target target) {
        Tracked object = app.inventory.get(target.key());
        ObjectState state = object == null ? null : object.state;
        if (object == null || state == null) {
            return true;
        }
        boolean differs = object.pending != null || !object.owned || !state.isAt(target.manifest());
        if (differs) {
            state.rival().ifPresent(rival -> problems.foreign.put(object.key, Report.rivalry(object.key, rival)));
        }
        return differs;
    }

    /** Holds each object to its new manifest without writing anything. */
    private void observe() {
        for (Declaration.Target target : declaration.targets.values()) {
            Tracked object = app.inventory.get(target.key());
            if (object == null
                    || !object.loaded
                    || problems.has(object.key)
                    || target.manifest().equals(object.declared())) {
                continue;
            }
            object.state = object.live == null
                    ? null
                    : Planner.adopt(object.state, target.manifest(), object.live.tree(), app.context(object.key));
            object.pending = object.state == null ? target.manifest() : null;
            app.inventory.changed(object);
            app.deployer.credit(job.revision());
            app.journal.declared(object, job.revision());
        }
    }

    private void prune() {
        List<Tracked> dropped = app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.values()));
        boolean fresh = app.mailbox.ask(() -> dropped.stream()
                .anyMatch(object -> object.standing == Remembered.Standing.DROPPED && object.deletedBy == null));
        if (fresh && job.sync().spec().prune() && Instant.now().isBefore(job.siblingsDue())) {
            Set<String> late = app.services.board().awaitSiblings(app.id, _ -> true, Claims.PATIENCE);
            if (!late.isEmpty()) {
                postponed = true;
                notices.add("Pruning waits, up to spec.timeout, until it is clear that nothing has moved to GitSync "
                        + Faults.some(late, ", "));
                return;
            }
        }
        Pruner pruner = new Pruner(app, job.revision(), PruneGuard.Occasion.DROPPED, job.stopped());
        Pruner.inOrder(dropped).forEach(pruner::prune);
        problems.unpruned.putAll(pruner.failures);
        pruner.notices.stream().sorted().forEach(notices::add);
        pruned = pruner.deleted.get();
    }
}

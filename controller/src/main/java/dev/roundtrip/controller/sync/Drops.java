package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.plan.PruneGuard;
import dev.roundtrip.controller.plan.Stage;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** The objects that a commit has dropped, from noting that to pruning them. */
final class Drops {
    private final App app;
    private final Deploy.Job job;
    private final Deploy deploy;

    /** @param deploy is told the results */
    Drops(App app, Deploy.Job job, Deploy deploy) {
        this.app = app;
        this.job = job;
        this.deploy = deploy;
    }

    /** On the loop: notes which objects the commit has dropped, so that none of them is created again. */
    static void mark(App app, Declaration declaration, Revision revision) {
        for (Tracked object : app.inventory.all()) {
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

    /** On the loop: whether any is yet to be deleted or held back. */
    boolean areFresh() {
        return app.inventory.dropped.values().stream()
                .anyMatch(object -> object.standing == Remembered.Standing.DROPPED && object.deletedBy == null);
    }

    /** What is held back only for another GitSync counts too: after a start, that one has yet to say what it declares. */
    private boolean mayDelete() {
        return app.inventory.dropped.values().stream()
                .anyMatch(object -> object.deletedBy == null
                        && (object.live == null
                                || Pruner.objection(
                                                job.sync().spec(),
                                                object.state,
                                                object.live.tree(),
                                                PruneGuard.Occasion.DROPPED)
                                        .isEmpty()));
    }

    /** The GitSyncs that could be receiving a dropped object, for as long as pruning waits for them. */
    private Set<String> lateSiblings() {
        return app.mailbox.ask(() -> mayDelete() && Instant.now().isBefore(app.deployer.deadlineFor("siblings")))
                ? app.services.board().awaitSiblings(app.id, _ -> true, Claims.PATIENCE)
                : Set.of();
    }

    /** From the deploy's worker, once the commit has applied. */
    void prune() {
        List<Tracked> dropped = app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.values()));
        boolean fresh = app.mailbox.ask(this::areFresh);
        Set<String> late = lateSiblings();
        if (!late.isEmpty()) {
            deploy.postponed = true;
            deploy.notices.add("Pruning waits, up to spec.timeout, until it is clear that nothing has moved to GitSync "
                    + Faults.some(late, ", "));
            return;
        }
        if (fresh && deploy.written.stream().anyMatch(key -> Stage.of(key) == Stage.DEFINITIONS)) {
            // The version at which a dropped object was watched may just have stopped being served.
            app.lookout.watchRemembered(true);
        }
        if (fresh) {
            // Otherwise a successor that cannot reach Git would take the deletions for drift.
            app.recorder.save();
        }
        Pruner pruner = new Pruner(app, job.revision(), PruneGuard.Occasion.DROPPED, job.stopped());
        for (List<Tracked> stage : app.mailbox.ask(() -> Pruner.inOrder(dropped))) {
            List<ObjectKey> going =
                    pruner.prune(stage) ? List.of() : app.mailbox.ask(() -> pruner.lingeringInCloud(stage));
            if (!going.isEmpty()) {
                deploy.postponed = true;
                deploy.notices.add("Pruning goes on once the finalizers of " + Faults.some(going, ", ") + " have run");
                break;
            }
        }
        deploy.problems.unpruned.putAll(pruner.failures);
        pruner.notices.stream().sorted().forEach(deploy.notices::add);
        deploy.pruned = pruner.deleted.get();
    }
}

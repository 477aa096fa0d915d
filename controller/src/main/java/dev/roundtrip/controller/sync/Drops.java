package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.plan.PruneGuard;
import dev.roundtrip.controller.plan.Stage;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The objects that a commit has dropped, from noting that to pruning them. */
final class Drops {
    /** @param postponed whether some must wait, which is no failure */
    record Result(int pruned, boolean postponed, Map<ObjectKey, String> failures, List<String> notices) {}

    private final App app;
    private final Deploy.Job job;

    Drops(App app, Deploy.Job job) {
        this.app = app;
        this.job = job;
    }

    /** On the loop: notes which objects the commit has dropped, so that none of them is created again. */
    static void mark(App app, List<Tracked> among, Declaration declaration, Revision revision) {
        for (Tracked object : among) {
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
    Result prune(Set<ObjectKey> written) {
        List<Tracked> dropped = app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.values()));
        boolean fresh = app.mailbox.ask(this::areFresh);
        Set<String> late = lateSiblings();
        if (!late.isEmpty()) {
            String notice = "Pruning waits, up to spec.timeout, until it is clear that nothing has moved to GitSync "
                    + Faults.some(late, ", ");
            return new Result(0, true, Map.of(), List.of(notice));
        }
        if (fresh && written.stream().anyMatch(key -> Stage.of(key) == Stage.DEFINITIONS)) {
            // The version at which a dropped object was watched may just have stopped being served.
            app.lookout.watchRemembered(true);
        }
        if (fresh) {
            // Otherwise a successor that cannot reach Git would take the deletions for drift.
            app.recorder.save();
        }
        Pruner pruner = new Pruner(app, job.revision(), PruneGuard.Occasion.DROPPED, job.stopped());
        List<String> notices = new ArrayList<>();
        boolean postponed = false;
        for (List<Tracked> stage : app.mailbox.ask(() -> Pruner.inOrder(dropped))) {
            List<ObjectKey> going =
                    pruner.prune(stage) ? List.of() : app.mailbox.ask(() -> pruner.lingeringInCloud(stage));
            if (!going.isEmpty()) {
                postponed = true;
                notices.add("Pruning goes on once the finalizers of " + Faults.some(going, ", ") + " have run");
                break;
            }
        }
        pruner.notices.stream().sorted().forEach(notices::add);
        return new Result(pruner.deleted.get(), postponed, pruner.failures, notices);
    }
}

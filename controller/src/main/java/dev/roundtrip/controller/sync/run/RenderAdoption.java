package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.deletion.PruneReview;
import dev.roundtrip.controller.plan.deletion.RenderChange;
import dev.roundtrip.controller.plan.order.DesiredObject;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.state.CheckpointState;
import dev.roundtrip.controller.sync.state.DeployProgress;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** On the loop: brings the inventory into line with a new render, so that no object that it drops is created again. */
public record RenderAdoption(Inventory inventory, CheckpointState checkpoint, DeployProgress progress) {

    /**
     * Finds what has changed in one pass over all objects, so that planning and writing cost only as much as that.
     *
     * @return the objects that are not known to be watched and up to date, in the order of the render
     */
    public List<DesiredObject> adopt(DeployRequest request, DesiredState desired) {
        List<DesiredObject> outdated = new ArrayList<>();
        List<ManagedObject> returned = new ArrayList<>();
        Set<ObjectKey> added = new HashSet<>();
        int known = 0;
        for (DesiredObject wanted : desired.objects()) {
            ManagedObject object = inventory.get(wanted.key());
            known += object == null ? 0 : 1;
            if (object != null && !object.isInGit()) {
                returned.add(object);
            }
            if (object == null || !object.isInGit() || !object.isInCheckpoint()) {
                added.add(wanted.key());
                outdated.add(wanted);
            } else if (PlanStep.needsWatch(object, wanted) || !object.snapshot().isAt(wanted.manifest())) {
                outdated.add(wanted);
            }
        }
        Set<ObjectKey> droppedBefore = inventory.droppedKeys();
        int count = inventory.declaredCount();
        markDropped(known == inventory.size() ? returned : inventory.all(), desired, request.revision());
        noteForApproval(request, count, droppedBefore, added);
        return outdated;
    }

    /** Marks which of these objects Git has dropped, and which it declares again. */
    public void markDropped(List<ManagedObject> objects, DesiredState desired, Revision revision) {
        for (ManagedObject object : objects) {
            boolean declared = desired.declares(object.key());
            if (!declared && !object.isInCheckpoint()) {
                object.forget();
            } else if (!declared
                    && !object.watch().isLocked()
                    && (!object.isOwned() || object.isMissing() || desired.isHook(object.key()))) {
                progress.changedBy(revision);
                object.remove(revision);
            } else if (declared != object.isInGit()) {
                boolean wasRetired = object.standing() == ObjectCheckpoint.Standing.RETIRED;
                object.setInGit(declared);
                if (wasRetired) {
                    progress.changedBy(revision);
                    object.recordDeclared(revision);
                    object.idle();
                }
            }
        }
    }

    /** Saves what the size of a prune is measured against. */
    private void noteForApproval(DeployRequest request, int count, Set<ObjectKey> droppedBefore, Set<ObjectKey> added) {
        GitSync sync = request.sync();
        Set<ObjectKey> dropped = inventory.droppedKeys();
        Set<ObjectKey> newlyDropped =
                dropped.stream().filter(key -> !droppedBefore.contains(key)).collect(Collectors.toSet());
        boolean newCommit = !request.revision().id().equals(sync.status().appliedRevision());
        RenderChange change =
                new RenderChange(PruneReview.specOf(sync), newCommit, count, dropped, newlyDropped, added);
        checkpoint.updateApprovals(approvals -> {
            // The checkpoint may be from a release with other rendering rules, or from an earlier spec.
            boolean unknownOrigin = approvals.spec().origin().isEmpty()
                    && (!newCommit || sync.status().observedGeneration() != sync.generation());
            return (unknownOrigin ? approvals.withUnknownOrigin() : approvals).rendered(change);
        });
    }
}

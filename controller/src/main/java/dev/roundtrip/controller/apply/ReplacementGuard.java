package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.deletion.ClusterReader;
import dev.roundtrip.controller.deletion.DeletionGuard;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.git.Digests;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;

/** From a worker: stops an object from being deleted and created again if that would destroy data. */
public final class ReplacementGuard {
    /** The object stays as it is, which does not fail the deploy. */
    public static final class HeldBack extends RuntimeException {
        public final transient ApprovalItem replacement;

        HeldBack(ApprovalItem replacement) {
            this.replacement = replacement;
        }
    }

    private final DeletionGuard guard;
    private final SyncCheckpoint checkpoint;

    public ReplacementGuard(ClusterReader reader, SyncCheckpoint checkpoint) {
        this.guard = new DeletionGuard(reader, false);
        this.checkpoint = checkpoint;
    }

    /**
     * The new manifest's marker counts too, since the server refuses the update that would put it on the object.
     *
     * @throws HeldBack unless the replacement is harmless, marked or approved
     */
    public void check(Manifest live, Manifest declared, Manifest target) {
        String fingerprint = fingerprint(live, target);
        boolean approved = PruneGuard.allowsDataLoss(target.tree())
                || checkpoint.approvals().allows(live.key(), fingerprint);
        guard.objection(
                        new DeletionGuard.Subject(
                                live, declared, checkpoint.generated().contains(live.key())),
                        approved)
                .ifPresent(verdict -> {
                    throw new HeldBack(new ApprovalItem(
                            ApprovalItem.Action.REPLACE, live.key(), fingerprint, true, verdict.why()));
                });
    }

    /** Binds an approval to one change of one object. */
    public static String fingerprint(Manifest live, Manifest target) {
        return Json.text(live.tree(), "metadata", "uid") + " " + Digests.of(target.json());
    }
}

package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.deletion.ClusterReader;
import dev.roundtrip.controller.deletion.DeletionGuard;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.deletion.PruneVerdict;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.git.Digests;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Optional;

/** From a worker: stops an object from being deleted and created again if that would destroy data. */
public record ReplacementGuard(ClusterReader reader, SyncCheckpoint checkpoint) {
    /** The object stays as it is, which does not fail the deploy. */
    public static final class HeldBack extends RuntimeException {
        public final transient ApprovalItem replacement;

        HeldBack(ApprovalItem replacement) {
            this.replacement = replacement;
        }
    }

    /**
     * The annotation in the new manifest counts too, because the update that would add it is the one being refused.
     *
     * @throws HeldBack unless the replacement is harmless, marked or approved
     */
    public void check(Manifest live, Manifest declared, Manifest target) {
        String fingerprint = fingerprint(live, target);
        boolean approved = PruneGuard.allowsDataLoss(target.tree())
                || checkpoint.approvals().allows(live.key(), fingerprint);
        boolean generated = checkpoint.generated().contains(live.key());
        Optional<PruneVerdict> objection = new DeletionGuard(reader, false)
                .objection(new DeletionGuard.Subject(live, declared, generated), approved);
        if (objection.isPresent()) {
            throw new HeldBack(new ApprovalItem(
                    ApprovalItem.Action.REPLACE,
                    live.key(),
                    fingerprint,
                    true,
                    objection.get().why()));
        }
    }

    /** Binds an approval to one change of one object. */
    public static String fingerprint(Manifest live, Manifest target) {
        return ObjectMeta.uid(live.tree()) + " " + Digests.of(target.json());
    }
}

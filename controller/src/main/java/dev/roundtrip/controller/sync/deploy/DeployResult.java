package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.ShardHandover;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.sync.run.DeployBlocked;
import java.util.List;
import java.util.Optional;

/**
 * How one attempt ended.
 *
 * @param outcome empty to leave the Applied condition as it is
 * @param applied whether the whole commit is applied now
 * @param retry whether to try again with a back-off
 * @param blocked what the deploy is waiting for, if anything
 * @param needsApproval what was left undone because it needs approval
 */
public record DeployResult(
        Optional<Outcome> outcome,
        boolean applied,
        boolean retry,
        List<String> notices,
        Optional<DeployBlocked> blocked,
        List<ApprovalItem> needsApproval,
        ShardHandover handover) {
    static DeployResult of(DeployBlocked blocked, List<String> notices) {
        return new DeployResult(
                Optional.of(blocked.outcome()),
                false,
                blocked.retry(),
                notices,
                Optional.of(blocked),
                List.of(),
                ShardHandover.NONE);
    }

    /** @param interrupted true if the attempt must be repeated, and false if it had nothing to do */
    static DeployResult none(boolean interrupted, List<String> notices) {
        return new DeployResult(
                Optional.empty(), false, interrupted, notices, Optional.empty(), List.of(), ShardHandover.NONE);
    }
}

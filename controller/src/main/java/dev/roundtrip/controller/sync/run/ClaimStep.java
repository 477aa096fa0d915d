package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.apply.ReplacementGuard;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.deletion.CrdChangeGuard;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.plan.order.DeployPlan;
import dev.roundtrip.controller.plan.order.DesiredObject;
import dev.roundtrip.controller.sync.state.CheckpointState;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.write.OwnerResolver;
import dev.roundtrip.controller.sync.write.ShardTransfer;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Claims the objects that a plan changes for this GitSync, and takes those that it may not write out of the plan. */
public record ClaimStep(
        Mailbox mailbox,
        ApiServer api,
        Inventory inventory,
        CheckpointState checkpoint,
        OwnerResolver owners,
        ShardTransfer shards) {

    /** The result changes no object if it is already clear that the commit cannot be applied. */
    DeployPlan claim(DeployRun run, DeployPlan plan) {
        DeployProblems problems = run.problems;
        Set<ObjectKey> keys = new HashSet<>(plan.changedKeys());
        run.unserved.forEach((key, why) -> {
            // A kind that is not served is no problem if this plan brings its CRD.
            if (!keys.contains(key)
                    || run.desired.definitionOf(key).filter(keys::contains).isEmpty()) {
                problems.unserved.put(key, why);
            }
        });
        plan.changes().stream()
                .filter(object -> !object.error().isEmpty())
                .forEach(object -> problems.refused.put(object.key(), object + ": " + object.error()));
        if (problems.hasRefusals()) {
            return plan.only(_ -> false);
        }
        keys.removeIf(problems::has);
        Map<ObjectKey, String> others = shards.claim(keys);
        keys.removeAll(others.keySet());
        others.putAll(owners.claim(keys));
        run.awaited.addAll(others.values());
        for (DesiredObject object : plan.changes()) {
            String owner = others.get(object.key());
            if (owner != null && object.chartCrd()) {
                run.notices.add(object.key() + " is left to GitSync " + owner + ", which declared it first");
            } else if (owner != null) {
                problems.foreign.put(
                        object.key(),
                        object.key() + " belongs to GitSync " + owner + ": remove it from one of the two");
            } else if (object.chartCrd() && !problems.has(object.key())) {
                requireApprovalIfLossy(object, problems);
            }
        }
        return plan.only(object -> !problems.has(object.key())
                && !others.containsKey(object.key())
                && run.desired
                        .definitionOf(object.key())
                        .filter(problems.unapproved::containsKey)
                        .isEmpty());
    }

    /** A chart often brings a CRD that others use too, and its version may be older than the one that is installed. */
    private void requireApprovalIfLossy(DesiredObject crd, DeployProblems problems) {
        ManagedObject object = mailbox.ask(() -> inventory.track(crd.key()));
        Manifest live = mailbox.ask(object::snapshot).live();
        if (live == null) {
            return;
        }
        Approvals approvals = checkpoint.snapshot().approvals();
        new CrdChangeGuard(api)
                .lossFrom(live.tree(), crd.manifest().tree())
                .map(why -> new ApprovalItem(
                        ApprovalItem.Action.CHANGE,
                        crd.key(),
                        ReplacementGuard.fingerprint(live, crd.manifest()),
                        false,
                        why))
                .filter(change -> !approvals.allows(change.key(), change.fingerprint()))
                .ifPresent(change -> problems.unapproved.put(crd.key(), change));
        if (problems.has(crd.key()) && !mailbox.ask(object::isOwned)) {
            owners.release(crd.key());
        }
    }
}

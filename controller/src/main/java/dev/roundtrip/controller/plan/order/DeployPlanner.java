package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Compares what a render declares with what is known about the cluster. */
public final class DeployPlanner {
    private DeployPlanner() {}

    public static DeployPlan plan(
            Collection<DesiredObject> desired,
            Function<ObjectKey, ObjectSnapshot> actual,
            List<DesiredHook> dueHooks,
            Set<ObjectKey> dropped) {
        return new DeployPlan(
                desired.stream()
                        .map(object -> step(object, actual.apply(object.key())))
                        .toList(),
                dueHooks,
                dropped);
    }

    private static DeployPlan.Step step(DesiredObject object, ObjectSnapshot actual) {
        DeployPlan.Action action = action(object, actual);
        boolean differs = action == DeployPlan.Action.APPLY || action == DeployPlan.Action.DISABLED;
        return new DeployPlan.Step(
                object,
                action,
                Optional.ofNullable(actual.state()).filter(_ -> differs).flatMap(ObjectState::otherDeployer));
    }

    private static DeployPlan.Action action(DesiredObject object, ObjectSnapshot actual) {
        Manifest live = actual.live();
        if (live != null && !object.policy().updates()) {
            return DeployPlan.Action.RECORD;
        }
        if (object.policy() == WritePolicy.NONE) {
            return DeployPlan.Action.SKIP;
        }
        if (actual.isAt(object.manifest())) {
            return DeployPlan.Action.UNCHANGED;
        }
        return live != null && WritePolicy.isReconcileDisabled(live)
                ? DeployPlan.Action.DISABLED
                : DeployPlan.Action.APPLY;
    }
}

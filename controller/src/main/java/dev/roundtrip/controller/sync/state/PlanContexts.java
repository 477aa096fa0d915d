package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.renderer.manifest.ObjectKey;
import org.jspecify.annotations.Nullable;

/** Collects everything around an object that the planner's decisions depend on. */
public record PlanContexts(
        SyncContext context,
        FieldManagers managers,
        CheckpointState checkpoint,
        AutoscalerIndex autoscalers,
        HoldList holds) {

    public @Nullable Autoscaler autoscalerOf(ObjectKey key) {
        return autoscalers.of(key);
    }

    public PlanContext of(ObjectKey key) {
        return new PlanContext(
                managers.on(key).duringHook(checkpoint.get().hooks().isRunning()),
                context.fieldRules(),
                autoscalers.of(key),
                context.isObserving(),
                context.now(),
                holds.about(key));
    }
}

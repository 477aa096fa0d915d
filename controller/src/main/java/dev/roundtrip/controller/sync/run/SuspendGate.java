package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.plan.order.DeployPlan;
import java.util.Optional;

/** Holds every plan of a suspended GitSync. Observe mode writes nothing, so it goes on recording. */
public final class SuspendGate implements DeployGate {
    @Override
    public Optional<DeployBlocked> check(DeployRequest request, DeployPlan plan) {
        return holds(request) ? Optional.of(DeployBlocked.failed(Reason.SUSPENDED, "")) : Optional.empty();
    }

    static boolean holds(DeployRequest request) {
        return request.sync().spec().suspend() && !request.isObserving();
    }
}

package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.plan.order.DeployPlan;
import java.util.Optional;
import java.util.stream.Stream;

/** A condition that a plan must meet before any of it is run. */
public interface DeployGate {
    /**
     * From the deploy's worker. A gate that holds a plan must see to it that another attempt starts when that may end.
     */
    Optional<DeployBlocked> check(DeployRequest request, DeployPlan plan);

    /** The verdict of the first gate that holds the plan. */
    static DeployGate all(DeployGate... gates) {
        return (request, plan) -> Stream.of(gates)
                .flatMap(gate -> gate.check(request, plan).stream())
                .findFirst();
    }
}

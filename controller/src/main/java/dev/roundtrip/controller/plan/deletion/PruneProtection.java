package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.controller.plan.model.ObjectState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The reasons for which a dropped object stays, whatever has been approved. */
public final class PruneProtection {
    private PruneProtection() {}

    /** @param prune the GitSync's {@code spec.prune} */
    public static Optional<String> of(
            boolean prune, @Nullable ObjectState state, boolean held, JsonNode live, PruneGuard.Occasion occasion) {
        if (occasion == PruneGuard.Occasion.DROPPED && !prune) {
            return Optional.of("spec.prune is false");
        }
        if (held) {
            return Optional.of("it is on hold");
        }
        Optional<ObjectState> known = Optional.ofNullable(state);
        return known.flatMap(ObjectState::otherDeployer)
                .map(other -> other + " writes to it")
                .or(() -> PruneGuard.objection(live, occasion))
                .or(() -> known.flatMap(each -> PruneGuard.declaredObjection(each, occasion)));
    }
}

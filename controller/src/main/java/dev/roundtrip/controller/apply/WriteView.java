package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that is needed to plan a write of one object, so that it can be done off the loop.
 *
 * @param written whether Roundtrip has ever applied this object, or an earlier one of the same name
 */
public record WriteView(
        String path,
        @Nullable ObjectState state,
        boolean written,
        @Nullable ObjectNode live,
        PlanContext context) {
    public String version() {
        return live == null ? "" : ObjectMeta.resourceVersion(live);
    }
}

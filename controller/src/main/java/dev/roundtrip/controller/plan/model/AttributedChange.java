package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.plan.diff.JsonChange;

/** A change to a live object, with its author. */
public record AttributedChange(JsonChange change, String author, Source source) {
    public enum Source {
        /** Roundtrip's own write. */
        SELF,
        /** A default that the API server filled in along with somebody's change. */
        SERVER,
        /** An operator, an autoscaler or an admission controller. */
        OPERATOR,
        /** A person, or an unknown author whose change is to be undone. */
        MANUAL,
        DEPLOYER
    }
}

package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.plan.diff.JsonChange;

/** A change to a live object, with who made it. */
public record AttributedChange(JsonChange change, String author, Source source) {
    public enum Source {
        /** Roundtrip's own write. */
        SELF,
        /** A default that the server filled in beside somebody's change. */
        SERVER,
        /** An operator, an autoscaler or admission. */
        OPERATOR,
        /** A person, or nobody on record where the change is to be undone. */
        MANUAL,
        DEPLOYER
    }
}

package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import tools.jackson.databind.JsonNode;

/**
 * A field that is left as somebody else set it. Its value is in {@link ObjectState#expected}.
 *
 * @param gitValue what Git said when it last agreed to this, so that a later change in Git can be told
 * @param applies whether the manager writes by server-side apply
 */
public record KeptField(
        FieldPath path, String manager, Reason reason, JsonNode gitValue, boolean conflict, boolean applies) {
    public enum Reason {
        OPERATOR,
        /** The replica count of a workload that an autoscaler targets. */
        AUTOSCALER,
        /** Found on an object when it was adopted, or changed with no manager on record. */
        FOUND,
        /** A switch that people are meant to set, or a Secret value that Git leaves empty. */
        EXEMPT,
        /** A change by hand that a {@link Safeguard} keeps from being undone. */
        SAFEGUARD,
        /** Only a rule in {@code spec.fields} keeps it. */
        RULE,
        /** Written by another deployer. While any such field stands, the object is not written at all. */
        RIVAL,
        /** Git's new value for it is held back, because the server refuses that beside another kept field. */
        REFUSED
    }

    public KeptField(FieldPath path, String manager, Reason reason, JsonNode gitValue) {
        this(path, manager, reason, gitValue, false, false);
    }

    /** Whether it could have been adopted without knowing whose it is, or whether Git had agreed to it. */
    public boolean isUncertain() {
        return conflict || manager.equals(FieldManagers.UNKNOWN);
    }

    public boolean is(Reason other) {
        return reason == other;
    }

    public KeptField agreeing(JsonNode git) {
        return new KeptField(path, manager, reason, git, false, applies);
    }

    public KeptField conflicting() {
        return new KeptField(path, manager, reason, gitValue, true, applies);
    }

    public KeptField as(Reason other, String by) {
        return new KeptField(path, by, other, gitValue, conflict, applies);
    }

    public KeptField at(FieldPath other, JsonNode git) {
        return new KeptField(other, manager, reason, git, false, applies);
    }
}

package dev.roundtrip.controller.plan.deletion;

/** What happens to a dropped object. */
public record PruneVerdict(Kind kind, String why) {
    /** From the weakest to the strongest reason not to delete an object. */
    public enum Kind {
        DELETE,
        /** Running Pods still need it. */
        WAIT,
        APPROVAL,
        /** It is deleted only if it is annotated for that, or with {@code roundtrip approve --with-data}. */
        DATA,
        /** No approval deletes it. */
        KEEP
    }
}

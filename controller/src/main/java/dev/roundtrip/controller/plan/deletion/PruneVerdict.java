package dev.roundtrip.controller.plan.deletion;

/** What becomes of a dropped object. */
public record PruneVerdict(Kind kind, String why) {
    /** From the weakest to the strongest reason to leave an object. */
    public enum Kind {
        DELETE,
        /** Running Pods still need it. */
        WAIT,
        APPROVAL,
        /** It goes only with its marker, or with {@code roundtrip approve --with-data}. */
        DATA,
        /** No approval deletes it. */
        KEEP
    }
}

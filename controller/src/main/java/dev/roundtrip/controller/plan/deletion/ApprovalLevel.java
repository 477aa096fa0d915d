package dev.roundtrip.controller.plan.deletion;

/** How far the deletion of a dropped object has been allowed. The checkpoint stores these names. */
public enum ApprovalLevel {
    /** Not judged yet: it needs approval only if the prune is large. */
    NONE,
    /** Dropped by a change of where the GitSync deploys from or to, so it needs approval however few go with it. */
    NEEDS_APPROVAL,
    /** Approved, or part of a prune that needed no approval. */
    GRANTED,
    /** Approved even though it is data. */
    WITH_DATA;

    public boolean isGranted() {
        return this == GRANTED || this == WITH_DATA;
    }
}

package dev.roundtrip.controller.plan.deletion;

/** How far the deletion of a dropped object has been approved. The checkpoint stores these names. */
public enum ApprovalLevel {
    /** Not decided yet. It needs approval only if the prune is large. */
    NONE,
    /** Dropped because the GitSync's source or target changed, so it needs approval even in a small prune. */
    NEEDS_APPROVAL,
    /** Approved, or part of a prune that needed no approval. */
    GRANTED,
    /** Approved even though it holds data. */
    WITH_DATA;

    public boolean isGranted() {
        return this == GRANTED || this == WITH_DATA;
    }
}

package dev.roundtrip.writeback;

/** What a folder may already hold for a GitSync to write to it. Once it has, it is the {@link #HOLDER}. */
public enum Entitlement {
    /** Anything but another cluster's record. */
    HOLDER,
    /** Only this cluster's record: one that names no cluster may be another's, damaged. */
    NEWCOMER,
    /** Nothing is written, since whatever is there has yet to be restored. */
    RESTORING,
    /** Anything. */
    SUCCESSOR
}

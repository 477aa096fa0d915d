package dev.roundtrip.writeback.model;

/** What a folder may already hold for a GitSync to write to it. Once it has, it is the {@link #OWNER}. */
public enum FolderClaim {
    /** Anything but another cluster's record. */
    OWNER,
    /** Only this cluster's record: one that names no cluster may be another's, damaged. */
    NEW,
    /** Nothing is written, since whatever is there has yet to be restored. */
    RESTORING,
    /** Anything. */
    TAKEOVER
}

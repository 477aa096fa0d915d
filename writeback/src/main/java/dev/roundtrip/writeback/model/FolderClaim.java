package dev.roundtrip.writeback.model;

/** Decides which existing contents of its folder a GitSync may overwrite. After its first write it is the owner. */
public enum FolderClaim {
    /** May overwrite anything except another cluster's record. */
    OWNER,
    /** May overwrite only this cluster's record. One that names no cluster may be another cluster's, damaged. */
    NEW,
    /** May overwrite nothing, because the existing record has yet to be restored from. */
    RESTORING,
    /** May overwrite anything. */
    TAKEOVER
}

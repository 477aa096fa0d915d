package dev.roundtrip.writeback.model;

/** Whether a folder's record is reaching its branch. */
public sealed interface RecordStatus {
    /** @param commit the last commit that touched the folder, or a later one where that is not known */
    record Recorded(String commit) implements RecordStatus {}

    /** @param message redacted, with the cause and the way out */
    record Failed(String reason, String message) implements RecordStatus {
        public static final String PUSH_FAILED = "PushFailed";
        public static final String NOT_A_STATE_BRANCH = "NotAStateBranch";
        public static final String OTHER_CLUSTER = "OtherCluster";
        public static final String PUBLIC_REPOSITORY = "PublicRepository";
    }
}

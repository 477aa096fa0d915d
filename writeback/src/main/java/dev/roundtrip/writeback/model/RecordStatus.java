package dev.roundtrip.writeback.model;

/** Whether a folder's commits are reaching the state branch. */
public sealed interface RecordStatus {
    /** @param commit the last commit that changed the folder, or a later one if that is not known */
    record Recorded(String commit) implements RecordStatus {}

    /** @param message redacted. It gives the cause and the remedy */
    record Failed(String reason, String message) implements RecordStatus {
        public static final String PUSH_FAILED = "PushFailed";
        public static final String NOT_A_STATE_BRANCH = "NotAStateBranch";
        public static final String OTHER_CLUSTER = "OtherCluster";
        public static final String PUBLIC_REPOSITORY = "PublicRepository";
    }
}

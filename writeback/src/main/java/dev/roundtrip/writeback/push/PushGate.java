package dev.roundtrip.writeback.push;

/** Called on the writer's thread before each push to a state branch, and afterwards with the result. */
public interface PushGate {

    enum Result {
        PUSHED,
        /** Somebody else pushed first, so the commits are made again on the new tip. */
        OUTRUN,
        /** The branch could not be read, or the push was refused. */
        FAILED
    }

    /** @throws java.util.concurrent.CancellationException if this process may no longer write */
    default void before() {}

    default void after(Result result) {}
}

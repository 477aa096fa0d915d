package dev.roundtrip.controller.checkpoint;

/** A checkpoint is damaged or of a newer format. Ignoring it could orphan objects or overwrite operators' fields. */
public final class UnreadableCheckpointException extends RuntimeException {
    UnreadableCheckpointException(String message) {
        super(message);
    }
}

package dev.roundtrip.controller.checkpoint;

/** A record that is damaged or of a newer format. Going on without it could orphan objects or overwrite operators. */
public final class UnreadableCheckpointException extends RuntimeException {
    UnreadableCheckpointException(String message) {
        super(message);
    }
}

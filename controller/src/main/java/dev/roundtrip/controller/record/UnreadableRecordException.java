package dev.roundtrip.controller.record;

/** A record that is damaged or of a newer format. Going on without it could orphan objects or overwrite operators. */
public final class UnreadableRecordException extends RuntimeException {
    UnreadableRecordException(String message) {
        super(message);
    }
}

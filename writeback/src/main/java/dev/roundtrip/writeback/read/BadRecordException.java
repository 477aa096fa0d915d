package dev.roundtrip.writeback.read;

/** A folder on the state branch is malformed. The message names the file, and quotes none of its values. */
public final class BadRecordException extends RuntimeException {
    public BadRecordException(String file, String problem) {
        super(file + " " + problem);
    }
}

package dev.roundtrip.git;

/** What a {@link Ref} turned out to mean. */
public sealed interface Resolution {
    record Found(Revision revision) implements Resolution {}

    /** The message gives the cause and the way out. */
    record Failed(String message) implements Resolution {}
}

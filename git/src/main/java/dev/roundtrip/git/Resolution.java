package dev.roundtrip.git;

/** The result of resolving a {@link Ref}. */
public sealed interface Resolution {
    record Found(Revision revision) implements Resolution {}

    /** The message gives the cause and the remedy. */
    record Failed(String message) implements Resolution {}
}

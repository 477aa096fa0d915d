package dev.roundtrip.git;

/** One change to a commit's files. Paths are as in {@link Tree}. */
public sealed interface FileEdit {
    String path();

    /** Creates or replaces a file. Any file that is in the place of one of its folders is replaced too. */
    @SuppressWarnings("ArrayRecordComponent") // Edits are never compared, and a copy would double a large commit.
    record Write(String path, byte[] content) implements FileEdit {}

    /** Removes a file or a whole folder, if it exists. */
    record Delete(String path) implements FileEdit {}
}

package dev.roundtrip.git;

/** A server's answer to a push. */
public sealed interface PushResult {
    record Pushed() implements PushResult {}

    /** The branch has moved since it was last fetched. Fetch its tip and commit on top of that. */
    record Behind() implements PushResult {}

    /** The reason is the server's message, including the output of its hooks. */
    record Refused(String reason) implements PushResult {}
}

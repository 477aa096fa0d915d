package dev.roundtrip.git;

/** A server's answer to a push. */
public sealed interface PushResult {
    record Pushed() implements PushResult {}

    /** The branch is not where it was last seen: fetch its tip and build on that. */
    record Behind() implements PushResult {}

    /** The reason is in the server's own words, with those of its hooks. */
    record Refused(String reason) implements PushResult {}
}

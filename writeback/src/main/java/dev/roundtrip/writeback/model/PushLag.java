package dev.roundtrip.writeback.model;

import java.time.Instant;
import java.util.Optional;

/** How far a folder on the branch is behind: the commits that wait for a push, and when the oldest was made. */
public record PushLag(int commits, Optional<Instant> since) {
    public static final PushLag NONE = new PushLag(0, Optional.empty());
}

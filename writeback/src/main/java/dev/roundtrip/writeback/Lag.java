package dev.roundtrip.writeback;

import java.time.Instant;
import java.util.Optional;

/** How far a folder on the branch is behind: the commits that wait for a push, and when the oldest was made. */
public record Lag(int commits, Optional<Instant> since) {
    public static final Lag NONE = new Lag(0, Optional.empty());
}

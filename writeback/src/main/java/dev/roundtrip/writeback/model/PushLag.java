package dev.roundtrip.writeback.model;

import java.time.Instant;
import java.util.Optional;

/** How many of a folder's commits wait for a push, and when the oldest of them was made. */
public record PushLag(int commits, Optional<Instant> since) {
    public static final PushLag NONE = new PushLag(0, Optional.empty());
}

package dev.roundtrip.git;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A commit with its full message, and the paths that it changed under the requested folder. */
public record HistoryEntry(
        String id, Optional<String> parent, Author author, Instant time, String message, List<String> paths) {
    public HistoryEntry {
        paths = List.copyOf(paths);
    }
}

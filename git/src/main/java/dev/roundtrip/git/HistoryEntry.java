package dev.roundtrip.git;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A commit with its full message, and the paths under the folder asked for that differ from its first parent. */
public record HistoryEntry(
        String id, Optional<String> parent, Author author, Instant time, String message, List<String> paths) {
    public HistoryEntry {
        paths = List.copyOf(paths);
    }
}

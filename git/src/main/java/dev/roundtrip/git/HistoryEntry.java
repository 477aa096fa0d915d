package dev.roundtrip.git;

import java.util.Optional;
import java.time.Instant;
import java.util.List;

/** A commit with its full message, and the paths under the folder asked for that differ from its first parent. */
public record HistoryEntry(String id, Optional<String> parent, Author author, Instant time, String message, List<String> paths) {
    public HistoryEntry {
        paths = List.copyOf(paths);
    }
}

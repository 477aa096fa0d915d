package dev.roundtrip.writeback.format;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Files to write and to remove, by their path inside a folder. A path that is in both is written. */
public record FileChanges(Map<String, Blob> written, Set<String> removed) {

    public FileChanges {
        written = Map.copyOf(written);
        removed = removed.stream().filter(Predicate.not(written::containsKey)).collect(Collectors.toUnmodifiableSet());
    }

    public static FileChanges writing(Map<String, Blob> files) {
        return new FileChanges(files, Set.of());
    }

    public boolean isEmpty() {
        return written.isEmpty() && removed.isEmpty();
    }

    public Stream<String> paths() {
        return Stream.concat(written.keySet().stream(), removed.stream());
    }

    public boolean touches(String path) {
        return written.containsKey(path) || removed.contains(path);
    }

    public FileChanges then(FileChanges later) {
        Map<String, Blob> allWritten = new HashMap<>(written);
        later.applyTo(allWritten);
        Set<String> allRemoved = new HashSet<>(removed);
        allRemoved.addAll(later.removed);
        return new FileChanges(allWritten, allRemoved);
    }

    public FileChanges only(Predicate<String> wanted) {
        Map<String, Blob> left = new HashMap<>(written);
        left.keySet().removeIf(wanted.negate());
        return new FileChanges(left, removed.stream().filter(wanted).collect(Collectors.toSet()));
    }

    public void applyTo(Map<String, Blob> files) {
        removed.forEach(files::remove);
        files.putAll(written);
    }
}

package dev.roundtrip.writeback.origin;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says where the strings of one declared object came from. A line is literal if a file of the repository contains it.
 *
 * @param lines the {@link ValueLine#hash} of each literal line if {@code listsLiterals}, or else of each other line.
 *     Whichever list is shorter is kept
 * @param parts the substrings that came from a secret, by the {@link Place#name} of the value that holds them
 */
public record ObjectOrigin(boolean listsLiterals, Set<Long> lines, Map<String, Set<String>> parts) {
    public static final ObjectOrigin LITERAL = new ObjectOrigin(false, Set.of(), Map.of());
    public static final ObjectOrigin EXTERNAL = new ObjectOrigin(true, Set.of(), Map.of());

    public ObjectOrigin {
        lines = Set.copyOf(lines);
        parts = parts.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> Set.copyOf(entry.getValue())));
    }

    /** Meaningful only for a line that the object declares. */
    public boolean isLiteral(String line) {
        return lines.isEmpty() ? !listsLiterals : lines.contains(ValueLine.hash(line)) == listsLiterals;
    }

    /** Returns a copy in which these lines are not literal, and these parts came from a secret too. */
    public ObjectOrigin hiding(Set<String> externalLines, Map<String, Set<String>> moreParts) {
        Set<Long> hashes = new HashSet<>(lines);
        externalLines.stream().map(ValueLine::hash).forEach(listsLiterals ? hashes::remove : hashes::add);
        Map<String, Set<String>> all = new HashMap<>();
        Stream.of(parts, moreParts)
                .forEach(some -> some.forEach((name, texts) ->
                        all.computeIfAbsent(name, _ -> new HashSet<>()).addAll(texts)));
        return new ObjectOrigin(listsLiterals, hashes, all);
    }

    public Set<String> partsAt(Place place) {
        return place.isUnknown() ? allParts() : parts.getOrDefault(place.name(), Set.of());
    }

    public Set<String> allParts() {
        return parts.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return "Origin[" + parts.size() + " secret places]";
    }
}

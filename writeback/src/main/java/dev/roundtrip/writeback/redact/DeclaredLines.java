package dev.roundtrip.writeback.redact;

import dev.roundtrip.writeback.origin.ValueLine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The lines of a rendered manifest. They are matched by name and text, so it does not matter if list items move. */
public final class DeclaredLines {
    public static final DeclaredLines ALL = new DeclaredLines(null, true);

    /** For a value that does not come from the render, when the rendered manifest is not available. */
    public static final DeclaredLines NONE = new DeclaredLines(null, false);

    private final @Nullable Map<String, Set<String>> lines;
    private final boolean all;

    private DeclaredLines(@Nullable Map<String, Set<String>> lines, boolean all) {
        this.lines = lines;
        this.all = all;
    }

    public static DeclaredLines in(JsonNode desired) {
        if (desired.isMissingNode()) {
            return NONE;
        }
        Map<String, Set<String>> lines = new HashMap<>();
        ValueLine.eachIn(
                desired,
                line -> lines.computeIfAbsent(line.place().name(), _ -> new HashSet<>())
                        .add(line.text()));
        return new DeclaredLines(lines, false);
    }

    boolean has(String name, String line) {
        return lines == null ? all : lines.getOrDefault(name, Set.of()).contains(line);
    }

    /** Matches lines that set the same thing as a declared line with a secret part. Without a manifest, all match. */
    Predicate<String> secretSettings(String name, Set<String> parts) {
        if (lines == null) {
            return _ -> true;
        }
        Set<String> settings = new HashSet<>();
        lines.getOrDefault(name, Set.of()).stream()
                .filter(line -> parts.stream().anyMatch(line::contains))
                .forEach(line -> settings.add(ValueLine.setting(line)));
        return line -> settings.contains(ValueLine.setting(line));
    }
}

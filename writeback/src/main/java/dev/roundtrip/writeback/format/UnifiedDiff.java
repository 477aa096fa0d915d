package dev.roundtrip.writeback.format;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.patch.AbstractDelta;
import com.github.difflib.patch.ChangeDelta;
import com.github.difflib.patch.Chunk;
import com.github.difflib.patch.Patch;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares two texts, and prints the result as {@code git diff} does. */
public final class UnifiedDiff {

    private static final int CONTEXT_LINES = 3;

    /** The Myers algorithm takes quadratic time in the number of changes, so longer texts are split at anchors. */
    private static final int MOST_LINES = 1000;

    private record Positions(int from, int to) {}

    private UnifiedDiff() {}

    /** Compares two files. A null content stands for a file that does not exist. */
    public static String ofFiles(String fromName, byte @Nullable [] from, String toName, byte @Nullable [] to) {
        return of(from == null ? "/dev/null" : fromName, lines(from), to == null ? "/dev/null" : toName, lines(to));
    }

    private static List<String> lines(byte @Nullable [] content) {
        return content == null
                ? List.of()
                : new String(content, StandardCharsets.UTF_8).lines().toList();
    }

    static String of(String fromName, List<String> from, String toName, List<String> to) {
        Patch<String> patch = new Patch<>();
        Positions start = new Positions(0, 0);
        for (Positions anchor : from.size() + to.size() > MOST_LINES ? anchors(from, to) : List.<Positions>of()) {
            compare(from.subList(start.from(), anchor.from()), to.subList(start.to(), anchor.to()), start, patch);
            start = new Positions(anchor.from() + 1, anchor.to() + 1);
        }
        compare(from.subList(start.from(), from.size()), to.subList(start.to(), to.size()), start, patch);
        return UnifiedDiffUtils.generateUnifiedDiff(fromName, toName, from, patch, CONTEXT_LINES).stream()
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }

    private static void compare(List<String> from, List<String> to, Positions start, Patch<String> patch) {
        int shorter = Math.min(from.size(), to.size());
        int head = 0;
        int tail = 0;
        if (from.size() + to.size() > MOST_LINES) {
            while (head < shorter && from.get(head).equals(to.get(head))) {
                head++;
            }
            while (head + tail < shorter && from.get(from.size() - 1 - tail).equals(to.get(to.size() - 1 - tail))) {
                tail++;
            }
        }
        Chunk<String> old = new Chunk<>(start.from() + head, from.subList(head, from.size() - tail));
        Chunk<String> now = new Chunk<>(start.to() + head, to.subList(head, to.size() - tail));
        if (old.size() + now.size() > MOST_LINES) {
            patch.addDelta(new ChangeDelta<>(old, now));
            return;
        }
        for (AbstractDelta<String> delta :
                DiffUtils.diff(old.getLines(), now.getLines()).getDeltas()) {
            patch.addDelta(delta.withChunks(
                    moved(delta.getSource(), old.getPosition()), moved(delta.getTarget(), now.getPosition())));
        }
    }

    private static Chunk<String> moved(Chunk<String> chunk, int by) {
        return new Chunk<>(chunk.getPosition() + by, chunk.getLines());
    }

    /** Finds the longest sequence of lines that occur exactly once in each text, and in the same order in both. */
    private static List<Positions> anchors(List<String> from, List<String> to) {
        record Link(Positions anchor, @Nullable Link previous) {}
        Map<String, Integer> inFrom = positions(from);
        Map<String, Integer> inTo = positions(to);
        // Holds the best sequence of each length, by the position where it ends in the second text.
        NavigableMap<Integer, Link> ends = new TreeMap<>();
        for (String line : from) {
            Positions anchor = new Positions(inFrom.getOrDefault(line, -1), inTo.getOrDefault(line, -1));
            if (anchor.from() >= 0 && anchor.to() >= 0) {
                Map.Entry<Integer, Link> before = ends.lowerEntry(anchor.to());
                ends.tailMap(anchor.to(), false).pollFirstEntry();
                ends.put(anchor.to(), new Link(anchor, before == null ? null : before.getValue()));
            }
        }
        List<Positions> anchors = new ArrayList<>();
        for (Link link = ends.isEmpty() ? null : ends.lastEntry().getValue(); link != null; link = link.previous()) {
            anchors.add(link.anchor());
        }
        return anchors.reversed();
    }

    /** A line that is repeated has the position -1. */
    private static Map<String, Integer> positions(List<String> lines) {
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < lines.size(); i++) {
            positions.merge(lines.get(i), i, (_, _) -> -1);
        }
        return positions;
    }
}

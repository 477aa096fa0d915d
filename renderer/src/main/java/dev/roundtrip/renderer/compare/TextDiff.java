package dev.roundtrip.renderer.compare;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the secret parts of a text. Parts are whole words, so two hashes with a common prefix reveal nothing. */
public final class TextDiff {
    private static final Pattern TOKEN = Pattern.compile("(?s)[\\p{L}\\p{N}]++|.");

    /** Punctuation that usually surrounds a value. Any other next to a secret word counts as part of the secret. */
    private static final String DELIMITERS = "\"'`:=@,;/?&(){}[]<>-_.";

    private static final int SHORT_GAP = 5;
    private static final int SHORTEST_ANCHOR = 4;
    private static final int DEEPEST = 8;

    private final String text;
    private final List<MatchResult> mine;
    private final List<String> theirs;
    private final BitSet secret = new BitSet();

    private TextDiff(String text, String other) {
        this.text = text;
        this.mine = TOKEN.matcher(text).results().toList();
        this.theirs = TOKEN.matcher(other).results().map(MatchResult::group).toList();
    }

    /** The parts of {@code text} that differ in {@code other}. */
    public static List<String> differing(String text, String other) {
        TextDiff diff = new TextDiff(text, other);
        diff.align(0, diff.mine.size(), 0, diff.theirs.size(), 0);
        return diff.parts();
    }

    /** The parts of {@code text} whose words are not public. */
    public static List<String> notPublic(String text, Predicate<String> isPublic) {
        TextDiff diff = new TextDiff(text, "");
        for (MatchResult token : diff.mine) {
            if (Character.isLetterOrDigit(text.codePointAt(token.start())) && !isPublic.test(token.group())) {
                diff.secret.set(token.start(), token.end());
            }
        }
        return diff.parts();
    }

    /** Patience diff: drops the common ends, and splits the rest at the words that each side has exactly once. */
    private void align(int from, int to, int otherFrom, int otherTo, int depth) {
        while (from < to && otherFrom < otherTo && mine.get(from).group().equals(theirs.get(otherFrom))) {
            from++;
            otherFrom++;
        }
        while (from < to && otherFrom < otherTo && mine.get(to - 1).group().equals(theirs.get(otherTo - 1))) {
            to--;
            otherTo--;
        }
        if (from == to) {
            return;
        }
        List<int[]> anchors = depth < DEEPEST ? anchors(from, to, otherFrom, otherTo) : List.of();
        if (anchors.isEmpty()) {
            markUnlike(from, to, otherFrom, otherTo);
            return;
        }
        for (int[] anchor : anchors) {
            align(from, anchor[0], otherFrom, anchor[1], depth + 1);
            from = anchor[0] + 1;
            otherFrom = anchor[1] + 1;
        }
        align(from, to, otherFrom, otherTo, depth + 1);
    }

    /** Marks a range as secret. If both ranges have the same length, only the words that differ are marked. */
    private void markUnlike(int from, int to, int otherFrom, int otherTo) {
        for (int i = from; i < to; i++) {
            if (to - from != otherTo - otherFrom || !mine.get(i).group().equals(theirs.get(otherFrom + i - from))) {
                secret.set(mine.get(i).start(), mine.get(i).end());
            }
        }
    }

    private List<int[]> anchors(int from, int to, int otherFrom, int otherTo) {
        Map<String, Integer> here = new HashMap<>();
        Map<String, Integer> there = new HashMap<>();
        for (int i = from; i < to; i++) {
            here.merge(mine.get(i).group(), i, (_, _) -> -1);
        }
        for (int i = otherFrom; i < otherTo; i++) {
            there.merge(theirs.get(i), i, (_, _) -> -1);
        }
        List<int[]> anchors = new ArrayList<>();
        int last = -1;
        for (int i = from; i < to; i++) {
            String word = mine.get(i).group();
            int partner = there.getOrDefault(word, -1);
            if (word.length() >= SHORTEST_ANCHOR && here.getOrDefault(word, -1) == i && partner > last) {
                anchors.add(new int[] {i, partner});
                last = partner;
            }
        }
        return anchors;
    }

    private List<String> parts() {
        Set<String> parts = new LinkedHashSet<>();
        int start = secret.nextSetBit(0);
        while (start >= 0) {
            int end = secret.nextClearBit(start);
            int next = secret.nextSetBit(end);
            while (next >= 0 && joins(text.substring(end, next))) {
                end = secret.nextClearBit(next);
                next = secret.nextSetBit(end);
            }
            String part = widened(start, end).strip();
            if (!part.isEmpty()) {
                parts.add(part);
            }
            start = next;
        }
        return List.copyOf(parts);
    }

    /** Whether the text between two secret words is likely to lie inside one secret. */
    private static boolean joins(String gap) {
        return gap.isBlank()
                || (gap.length() <= SHORT_GAP
                        && gap.chars().noneMatch(c -> Character.isWhitespace(c) || "\"',".indexOf(c) >= 0));
    }

    private String widened(int start, int end) {
        while (start > 0 && isOddPunctuation(text.charAt(start - 1))) {
            start--;
        }
        while (end < text.length() && (isOddPunctuation(text.charAt(end)) || isPadding(end))) {
            end++;
        }
        return text.substring(start, end);
    }

    private boolean isPadding(int at) {
        return text.charAt(at) == '=' && (at + 1 == text.length() || !Character.isLetterOrDigit(text.charAt(at + 1)));
    }

    private static boolean isOddPunctuation(char c) {
        return !Character.isLetterOrDigit(c) && !Character.isWhitespace(c) && DELIMITERS.indexOf(c) < 0;
    }
}

package dev.roundtrip.renderer.generated;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the parts of a live text that correspond to the random parts of a rendered one. The text around them may have
 * changed, as when a URL gets another host, so each candidate is scored by how much of its context still matches.
 */
final class Alignment {
    private record Candidate(String part, int start, int end, int score, boolean anchored) {}

    private static final Pattern WHOLE_WORD = Pattern.compile("\\W\\w++\\W");
    private static final int FARTHEST = 200;

    /** The score for reaching the start or the end of both texts together. */
    private static final int EDGE = 4;

    private static final int SAME_SHAPE = 10;
    private static final int KNOWN = 1000;

    private final String rendered;
    private final String live;
    private final Set<String> known;
    private final BitSet random = new BitSet();
    private final List<Candidate> candidates = new ArrayList<>();

    private Alignment(String rendered, String live, Set<String> known) {
        this.rendered = rendered;
        this.live = live;
        this.known = known;
    }

    /**
     * Maps each of {@code parts} to its live counterpart. Values in {@code known} were generated earlier, and are
     * preferred.
     */
    static Map<String, String> counterparts(String rendered, Collection<String> parts, String live, Set<String> known) {
        if (parts.contains(rendered)) {
            return Map.of(rendered, live);
        }
        Alignment alignment = new Alignment(rendered, live, known);
        Map<Integer, String> places = new HashMap<>();
        for (String part : parts) {
            for (int at = rendered.indexOf(part); at >= 0; at = rendered.indexOf(part, at + part.length())) {
                alignment.random.set(at, at + part.length());
                places.put(at, part);
            }
        }
        places.forEach(alignment::consider);
        return alignment.best();
    }

    private void consider(int at, String part) {
        int after = at + part.length();
        List<String> remembered = known.stream().filter(live::contains).toList();
        for (int start = 0; start < live.length(); start++) {
            int left = agreement(at - 1, start - 1, -1);
            if (left == 0 && !isBoundary(start)) {
                continue;
            }
            boolean anchored = left >= EDGE && isNamedBefore(at, left);
            for (String value : remembered) {
                if (live.startsWith(value, start)) {
                    add(part, start, start + value.length(), left, after, KNOWN, true);
                }
            }
            boolean inUrl = left > 0
                    && rendered.startsWith(":", at - 1)
                    && rendered.startsWith("@", after)
                    && followsUser(start);
            int end = start + part.length();
            boolean closed = agreement(after, end, 1) > 0;
            boolean alike = end <= live.length()
                    && (isBoundary(end) || closed)
                    && (left > 0 || looksRandom(live.substring(start, end)))
                    && hasShapeOf(part, start, end);
            // A URL's password ends at its @, and not at the first punctuation.
            boolean convincing = alike && !hasOddPunctuation(part) && (closed || !inUrl);
            if (alike) {
                add(part, start, end, left, after, convincing ? SAME_SHAPE : 0, anchored);
            }
            boolean alone = !random.get(after) && (at == 0 || !random.get(at - 1));
            if ((anchored || inUrl) && alone && !(convincing && closed)) {
                considerOtherLengths(part, start, left, after);
            }
        }
    }

    /** A value that was supplied or changed by hand may have any length. It ends where the text after it begins. */
    private void considerOtherLengths(String part, int start, int left, int after) {
        int lineEnd = part.contains("\n") || live.indexOf('\n', start) < 0 ? live.length() : live.indexOf('\n', start);
        int delimiter = after == rendered.length() ? lineEnd : unescaped(rendered.charAt(after), start);
        for (int end : new int[] {delimiter, lineEnd, live.length() - (rendered.length() - after)}) {
            if (end > start
                    && end <= lineEnd
                    && ((end == lineEnd && endsLine(after)) || agreement(after, end, 1) > 0)) {
                add(part, start, end, left, after, 0, true);
            }
        }
    }

    /** The first {@code delimiter} after {@code start} that no backslash escapes, or -1. */
    private int unescaped(char delimiter, int start) {
        for (int at = start; at < live.length(); at++) {
            if (at > start && live.charAt(at) == delimiter) {
                return at;
            }
            at += live.charAt(at) == '\\' && delimiter == '"' ? 1 : 0;
        }
        return -1;
    }

    private void add(String part, int start, int end, int left, int after, int bonus, boolean anchored) {
        // A matching name before the value counts for more than the value being last in both texts.
        int score = left + agreement(after, end, 1) + bonus + (anchored ? EDGE : 0);
        candidates.add(new Candidate(part, start, end, score, anchored));
    }

    private Map<String, String> best() {
        candidates.sort(Comparator.comparingInt(Candidate::score).reversed().thenComparingInt(Candidate::start));
        Map<String, String> found = new HashMap<>();
        BitSet taken = new BitSet();
        for (Candidate candidate : candidates) {
            if (found.containsKey(candidate.part())
                    || !taken.get(candidate.start(), candidate.end()).isEmpty()) {
                continue;
            }
            String value = live.substring(candidate.start(), candidate.end());
            // A word that the render still has elsewhere is fixed text, and not a generated value.
            if (candidate.anchored() || (!rendered.contains(value) && !found.containsValue(value))) {
                found.put(candidate.part(), value);
                taken.set(candidate.start(), candidate.end());
            }
        }
        return found;
    }

    /** The number of characters that match from these positions in one direction. Random parts match anything. */
    private int agreement(int mine, int theirs, int step) {
        int length = 0;
        for (; length < FARTHEST; length++, mine += step, theirs += step) {
            boolean myEnd = mine < 0 || mine >= rendered.length();
            boolean theirEnd = theirs < 0 || theirs >= live.length();
            if (myEnd || theirEnd) {
                return myEnd && theirEnd ? length + EDGE : length;
            }
            if (!random.get(mine) && rendered.charAt(mine) != live.charAt(theirs)) {
                break;
            }
        }
        return length;
    }

    /** Whether the matching text before a part holds a name, such as {@code password}, or reaches the start. */
    private boolean isNamedBefore(int at, int left) {
        String agreeing = rendered.substring(Math.max(0, at - left), at);
        return left > at
                || agreeing.chars().filter(Character::isLetterOrDigit).count() >= 3
                || WHOLE_WORD.matcher(agreeing).find();
    }

    /** Whether a position of the live text comes right after a URL's {@code ://user:}. */
    private boolean followsUser(int start) {
        int user = start - 1;
        while (user > 0 && ":/@ \n".indexOf(live.charAt(user - 1)) < 0) {
            user--;
        }
        return live.startsWith("://", user - 3);
    }

    private boolean endsLine(int at) {
        return at == rendered.length() || rendered.charAt(at) == '\n';
    }

    private boolean isBoundary(int at) {
        return at == 0
                || at == live.length()
                || !Character.isLetterOrDigit(live.charAt(at - 1))
                || !Character.isLetterOrDigit(live.charAt(at));
    }

    private boolean hasShapeOf(String part, int start, int end) {
        String value = live.substring(start, end);
        if (part.chars().allMatch(Character::isLetterOrDigit)) {
            // A base64 value may have + and / even if the rendered one happens to have none.
            return value.chars().allMatch(c -> Character.isLetterOrDigit(c) || c == '+' || c == '/');
        }
        return part.contains("\n") || (!value.contains("\n") && (hasOddPunctuation(part) || !hasOddPunctuation(value)));
    }

    /** Whether this is one line with punctuation that no UUID or base64 has. Escaping can change its length. */
    static boolean hasOddPunctuation(String value) {
        return !value.contains("\n")
                && value.chars().anyMatch(c -> !Character.isLetterOrDigit(c) && "+/=-".indexOf(c) < 0);
    }

    /** Whether a capital or a digit after the first character sets it apart from an ordinary word. */
    static boolean looksRandom(String value) {
        return value.chars().skip(1).anyMatch(c -> Character.isUpperCase(c) || Character.isDigit(c));
    }
}

package dev.roundtrip.renderer.files;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A shell pattern: {@code *}, {@code ?}, {@code [a-z]}, {@code [!a-z]} and backslash escapes. It is matched without
 * backtracking, so that no pattern in a repository can stall a render.
 */
public final class Wildcard {
    private record Part(IntPredicate accepts, boolean repeats) {}

    private final List<Part> parts = new ArrayList<>();

    public Wildcard(String pattern) {
        for (int at = 0; at < pattern.length(); at++) {
            char c = pattern.charAt(at);
            int close = c == '[' ? pattern.indexOf(']', at + 2) : -1;
            if (c == '*' || c == '?') {
                parts.add(new Part(_ -> true, c == '*'));
            } else if (close >= 0) {
                parts.add(new Part(oneOf(pattern.substring(at + 1, close)), false));
                at = close;
            } else {
                char literal = c == '\\' && at + 1 < pattern.length() ? pattern.charAt(++at) : c;
                parts.add(new Part(other -> other == literal, false));
            }
        }
    }

    public boolean matches(String text) {
        return prefixLengths(text).get(text.length());
    }

    /** The lengths of all prefixes of {@code text} that match. */
    public BitSet prefixLengths(String text) {
        BitSet ends = new BitSet();
        ends.set(0);
        for (Part part : parts) {
            ends = advance(
                    ends, text.length(), part.repeats(), at -> part.accepts().test(text.charAt(at)));
        }
        return ends;
    }

    /** The positions that a match reaches from {@code ends} by taking one accepted element, or any number of any. */
    static BitSet advance(BitSet ends, int length, boolean anyNumber, IntPredicate acceptsAt) {
        BitSet next = new BitSet();
        if (anyNumber && !ends.isEmpty()) {
            next.set(ends.nextSetBit(0), length + 1);
        } else {
            ends.stream().filter(at -> at < length && acceptsAt.test(at)).forEach(at -> next.set(at + 1));
        }
        return next;
    }

    private static IntPredicate oneOf(String set) {
        boolean negated = set.startsWith("!") || set.startsWith("^");
        BitSet members = new BitSet();
        for (int at = negated ? 1 : 0; at < set.length(); at++) {
            char first = set.charAt(at);
            at += at + 2 < set.length() && set.charAt(at + 1) == '-' ? 2 : 0;
            members.set(first, Math.max(first, set.charAt(at)) + 1);
        }
        return c -> members.get(c) != negated;
    }
}

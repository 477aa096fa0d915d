package dev.roundtrip.renderer.generated;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** @param fixed the text before, between and after the random parts of a value. Adjacent parts count as one */
record FixedText(List<String> fixed) {
    private static final Pattern AFFIXES = Pattern.compile("[\\w.-]*+|\\S{0,8}");

    static FixedText of(String text, Collection<String> parts) {
        BitSet random = new BitSet();
        for (String part : parts) {
            for (int at = text.indexOf(part); at >= 0 && !part.isEmpty(); at = text.indexOf(part, at + part.length())) {
                random.set(at, at + part.length());
            }
        }
        List<String> fixed = new ArrayList<>();
        int from = 0;
        for (int at = random.nextSetBit(0); at >= 0; at = random.nextSetBit(from)) {
            fixed.add(text.substring(from, at));
            from = random.nextClearBit(at);
        }
        fixed.add(text.substring(from));
        return new FixedText(fixed);
    }

    /** Whether the text is a password as a whole, such as {@code sk_} and a random part, rather than a URL or a file. */
    boolean isPassword() {
        return fixed.size() > 1
                && AFFIXES.matcher(String.join("", fixed).strip()).matches();
    }

    /** What {@code other} has in place of the random parts. Returns empty if its fixed text differs. */
    Optional<List<String>> partsOf(String other) {
        if (fixed.size() == 1 || !other.startsWith(fixed.getFirst()) || !other.endsWith(fixed.getLast())) {
            return Optional.empty();
        }
        List<String> parts = new ArrayList<>();
        int from = fixed.getFirst().length();
        for (int i = 1; i < fixed.size(); i++) {
            String next = fixed.get(i);
            int to = i == fixed.size() - 1 ? other.length() - next.length() : other.indexOf(next, from + 1);
            if (to <= from) {
                return Optional.empty();
            }
            parts.add(other.substring(from, to));
            from = to + next.length();
        }
        return Optional.of(parts);
    }
}

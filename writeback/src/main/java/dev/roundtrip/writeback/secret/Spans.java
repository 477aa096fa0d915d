package dev.roundtrip.writeback.secret;

import java.util.BitSet;
import java.util.regex.Matcher;

/**
 * The secret stretches of one text. All are found in the original before any is replaced, so that of two secrets that
 * overlap no remainder is left.
 */
public final class Spans {
    private final String text;
    private final BitSet secret = new BitSet();

    public Spans(String text) {
        this.text = text;
    }

    String text() {
        return text;
    }

    void add(int from, int to) {
        secret.set(from, to);
    }

    boolean covers(int at) {
        return secret.get(at);
    }

    /** The text with a digest for each stretch. A digest that it already holds stays as it is. */
    public String masked(Digests digests) {
        if (secret.isEmpty()) {
            return text;
        }
        for (Matcher digest = Digests.FORM.matcher(text); digest.find(); ) {
            secret.clear(digest.start(), digest.end());
        }
        StringBuilder masked = new StringBuilder();
        int done = 0;
        for (int from = secret.nextSetBit(0); from >= 0; from = secret.nextSetBit(done)) {
            masked.append(text, done, from);
            done = secret.nextClearBit(from);
            masked.append(digests.of(text.substring(from, done)));
        }
        return masked.append(text, done, text.length()).toString();
    }
}

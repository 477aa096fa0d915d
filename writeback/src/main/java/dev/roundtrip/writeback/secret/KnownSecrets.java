package dev.roundtrip.writeback.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Values that are known to be secret, in every spelling. Immutable. */
public final class KnownSecrets {
    public static final KnownSecrets NONE = new KnownSecrets(Set.of(), Set.of());

    /** Anything shorter is as likely an ordinary word or a port, and masking it everywhere would wreck the record. */
    private static final int SHORTEST = 6;

    /** Anything shorter counts only as a whole word. */
    private static final int SHORTEST_INSIDE_A_WORD = 8;

    private final Set<String> plain;
    private final Set<String> encoded;

    private KnownSecrets(Set<String> plain, Set<String> encoded) {
        this.plain = plain;
        this.encoded = encoded;
    }

    /** These and the given values, bar the trivially short ones. */
    public KnownSecrets with(Collection<String> values) {
        KnownSecrets more = new KnownSecrets(new HashSet<>(plain), new HashSet<>(encoded));
        for (String value : values) {
            if (value.strip().length() >= SHORTEST) {
                more.plain.addAll(Spellings.plain(value));
                more.encoded.addAll(Spellings.base64(value.strip().getBytes(UTF_8)));
            }
        }
        return more;
    }

    /** Values that a message may be quoting, however short or binary. */
    public static KnownSecrets quoted(Collection<byte[]> values) {
        KnownSecrets quoted = new KnownSecrets(new HashSet<>(), new HashSet<>());
        for (byte[] value : values) {
            quoted.plain.addAll(Spellings.plain(new String(value, UTF_8)));
            quoted.plain.addAll(Spellings.byteLists(value));
            quoted.plain.add(Base64.getEncoder().encodeToString(value));
            if (value.length >= SHORTEST) {
                quoted.encoded.addAll(Spellings.base64(value));
            }
        }
        quoted.plain.removeIf(String::isBlank);
        return quoted;
    }

    public void findIn(Spans spans) {
        String text = spans.text();
        for (String spelling : plain) {
            for (int at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
                int end = at + spelling.length();
                if (spelling.length() >= SHORTEST_INSIDE_A_WORD || !(inWord(text, at - 1) || inWord(text, end))) {
                    spans.add(at, end);
                }
            }
        }
        findEncoded(encoded, spans);
    }

    /** Marks each run of base64 that holds one of the spellings, even across the line breaks of a wrapped one. */
    static void findEncoded(Set<String> spellings, Spans spans) {
        String text = spans.text();
        if (spellings.isEmpty()) {
            return;
        }
        String unwrapped = text.indexOf('\n') < 0 ? text : text.replaceAll("\\s", "");
        for (String spelling : spellings) {
            int wrapped = 0;
            for (int at = unwrapped.indexOf(spelling); at >= 0; at = unwrapped.indexOf(spelling, at + 1)) {
                wrapped++;
            }
            for (int at = wrapped == 0 ? -1 : text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
                wrapped--;
                markRun(spans, at, at + spelling.length());
            }
            if (wrapped > 0) {
                spans.add(0, text.length());
            }
        }
    }

    private static void markRun(Spans spans, int start, int end) {
        String text = spans.text();
        int from = start;
        int to = end;
        while (from > 0 && inBase64(text.charAt(from - 1)) && !spans.covers(from - 1)) {
            from--;
        }
        while (to < text.length() && (inBase64(text.charAt(to)) || text.charAt(to) == '=') && !spans.covers(to)) {
            to++;
        }
        spans.add(from, to);
    }

    private static boolean inBase64(char c) {
        return c < 128 && (Character.isLetterOrDigit(c) || "+/-_".indexOf(c) >= 0);
    }

    private static boolean inWord(String text, int at) {
        return at >= 0 && at < text.length() && Character.isLetterOrDigit(text.charAt(at));
    }
}

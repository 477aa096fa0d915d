package dev.roundtrip.writeback.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Values that are known to be secret, indexed in all their {@link Encodings}. Thread-safe. */
public final class KnownSecrets {
    /** Decides whether one occurrence counts. */
    public interface Filter {
        Filter ALL = (_, _, _) -> true;

        boolean counts(int from, int to, Rarity rarity);
    }

    /** For a shorter value, only its whole base64 is searched for, because a piece of that would match by chance. */
    private static final int SHORTEST_IN_BASE64 = 6;

    /** Anything shorter counts only as a whole word. */
    private static final int SHORTEST_INSIDE_A_WORD = 8;

    /** @param value the secret in its original form */
    private record Secret(String value, Rarity rarity) {}

    private record Index(Set<String> values, StringIndex<Secret> plain, StringIndex<Secret> encoded) {
        Index() {
            this(ConcurrentHashMap.newKeySet(), new StringIndex<>(), new StringIndex<>());
        }
    }

    private volatile Index index = new Index();

    public static KnownSecrets of(Collection<String> values) {
        KnownSecrets known = new KnownSecrets();
        known.learn(values);
        return known;
    }

    /** Indexes values that a message may quote, even ordinary and binary ones. */
    public static KnownSecrets quoted(Collection<byte[]> values) {
        KnownSecrets quoted = new KnownSecrets();
        for (byte[] value : values) {
            Secret secret = new Secret(new String(value, UTF_8), Rarity.UNIQUE);
            Set<String> forms = new HashSet<>(Encodings.plain(secret.value()));
            forms.addAll(Encodings.byteLists(value));
            forms.add(Base64.getEncoder().encodeToString(value));
            forms.removeIf(String::isBlank);
            forms.forEach(form -> quoted.index.plain().add(form, secret));
            if (value.length >= SHORTEST_IN_BASE64) {
                Encodings.base64(value).forEach(form -> quoted.index.encoded().add(form, secret));
            }
        }
        return quoted;
    }

    /** Ignores {@link Rarity#ORDINARY} values. */
    public synchronized void learn(Collection<String> values) {
        values.forEach(value -> add(index, value));
    }

    /** Forgets all other values. */
    public synchronized void replace(Collection<String> values) {
        Index next = new Index();
        values.forEach(value -> add(next, value));
        index = next;
    }

    private static void add(Index index, String value) {
        if (index.values().add(value)) {
            addForms(index, value, value);
            // A Secret often holds a URL or a file, from which somebody copies only the password.
            SecretSpans inside = new SecretSpans(value);
            SecretShapes.findCredentials(inside);
            SecretShapes.findSettings(inside);
            inside.parts().forEach(part -> addForms(index, part, value));
        }
    }

    private static void addForms(Index index, String text, String value) {
        Secret secret = new Secret(value, Rarity.of(text));
        if (secret.rarity() == Rarity.ORDINARY) {
            return;
        }
        Encodings.plain(text).forEach(form -> index.plain().add(form, secret));
        byte[] bytes = text.strip().getBytes(UTF_8);
        Secret encoded = new Secret(value, Rarity.UNIQUE);
        if (bytes.length >= SHORTEST_IN_BASE64) {
            Encodings.base64(bytes).forEach(form -> index.encoded().add(form, encoded));
        } else {
            index.plain().add(Base64.getEncoder().encodeToString(bytes), encoded);
        }
    }

    public void findIn(SecretSpans spans, Filter filter) {
        Index now = index;
        String text = spans.text();
        now.plain().findIn(text, (from, to, secret) -> {
            if (isDelimited(text, from, to, secret) && filter.counts(from, to, secret.rarity())) {
                spans.add(from, to);
            }
        });
        findEncoded(now.encoded(), spans);
    }

    /** Reports each secret that occurs in the text in any encoding. */
    public void valuesIn(String text, Consumer<String> found) {
        Index now = index;
        now.plain().findIn(text, (_, _, secret) -> found.accept(secret.value()));
        now.encoded().findIn(text, (_, _, secret) -> found.accept(secret.value()));
    }

    private static boolean isDelimited(String text, int from, int to, Secret secret) {
        return (to - from >= SHORTEST_INSIDE_A_WORD && secret.rarity() != Rarity.WORD)
                || SecretSpans.isWholeWord(text, from, to)
                || Rarity.isScrambled(text.substring(from, to));
    }

    /** Skips building an index unless the text contains one of these few strings. */
    static void findEncoded(Set<String> forms, SecretSpans spans) {
        String unwrapped = unwrapped(spans.text());
        if (forms.stream().anyMatch(unwrapped::contains)) {
            StringIndex<String> index = new StringIndex<>();
            forms.forEach(form -> index.add(form, form));
            findEncoded(index, spans);
        }
    }

    /** Marks each run of base64 that contains a match. If a match is wrapped over lines, it marks the whole text. */
    private static <V> void findEncoded(StringIndex<V> forms, SecretSpans spans) {
        if (forms.isEmpty()) {
            return;
        }
        String text = spans.text();
        int[] wrapped = {0};
        forms.findIn(text, (from, to, _) -> {
            wrapped[0]--;
            markRun(spans, from, to);
        });
        if (text.indexOf('\n') >= 0) {
            forms.findIn(unwrapped(text), (_, _, _) -> wrapped[0]++);
        }
        if (wrapped[0] > 0) {
            spans.add(0, text.length());
        }
    }

    private static String unwrapped(String text) {
        return text.indexOf('\n') < 0 ? text : text.replaceAll("\\s", "");
    }

    private static void markRun(SecretSpans spans, int start, int end) {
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
}

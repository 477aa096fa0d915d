package dev.roundtrip.writeback.origin;

import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.secret.Identifiers;
import dev.roundtrip.writeback.secret.KnownSecrets;
import dev.roundtrip.writeback.secret.Rarity;
import dev.roundtrip.writeback.secret.SecretSpans;
import dev.roundtrip.writeback.secret.StringIndex;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** All that a redactor has been told about one GitSync. Thread-safe. */
public final class SecretKnowledge {
    private static final int LONGEST_NAME = 253;

    private record Traced(Provenance provenance, StringIndex<String> names) {}

    private final KnownSecrets own;
    private final Set<String> objectNames = ConcurrentHashMap.newKeySet();
    private final Map<ObjectKey, Map<String, Set<String>>> suspected = new ConcurrentHashMap<>();
    private volatile List<KnownSecrets> inherited = List.of();
    private volatile Traced traced = new Traced(Provenance.PLAIN, new StringIndex<>());
    private volatile boolean chart;

    public SecretKnowledge() {
        this(new KnownSecrets());
    }

    /** @param own where the secrets go that it learns, which others may search too */
    public SecretKnowledge(KnownSecrets own) {
        this.own = own;
    }

    /** A copy that can learn more without this one doing so. */
    public SecretKnowledge fork() {
        SecretKnowledge fork = new SecretKnowledge();
        fork.objectNames.addAll(objectNames);
        fork.inherited = Stream.concat(Stream.of(own), inherited.stream()).toList();
        fork.traced = traced;
        fork.chart = chart;
        return fork;
    }

    public void learn(Collection<String> secretValues) {
        own.learn(secretValues);
    }

    /** These count as well, with whatever they learn later. */
    public void inherit(List<KnownSecrets> others) {
        inherited = List.copyOf(others);
    }

    /** Paths and messages show an object's name, so masking the same text elsewhere would only tell that it is secret. */
    public void noteObject(ObjectKey key) {
        objectNames.add(key.name());
        objectNames.add(key.namespace());
    }

    /** The source is a chart, whose {@code checksum/*} annotations are unkeyed hashes of its Secrets. */
    public void noteChart() {
        chart = true;
    }

    public boolean isChecksum(String field) {
        return chart && field.startsWith("checksum/");
    }

    public boolean isChart() {
        return chart;
    }

    public void use(Provenance provenance) {
        Traced before = traced;
        StringIndex<String> names = before.names();
        if (!before.provenance().names().equals(provenance.names())) {
            names = new StringIndex<>();
            provenance.names().forEach(names::add);
        }
        traced = new Traced(provenance, names);
    }

    /** Has a stretch masked at one place of an object, as if it were known to have come from a secret. */
    public void suspect(ObjectKey key, Place place, String part) {
        suspected
                .computeIfAbsent(key, _ -> new ConcurrentHashMap<>())
                .computeIfAbsent(place.name(), _ -> ConcurrentHashMap.newKeySet())
                .add(part);
    }

    public ObjectOrigin originOf(ObjectKey key) {
        ObjectOrigin origin = traced.provenance().of(key);
        Map<String, Set<String>> more = suspected.get(key);
        return more == null ? origin : origin.hiding(Set.of(), more);
    }

    /**
     * Marks the known secrets of at least this rarity, and the names that are keyed. Inside an identifier or an object's
     * name, only what could not be there by chance counts.
     */
    public void findIn(SecretSpans spans, Rarity least) {
        findIn(spans, least, KnownSecrets.Filter.ALL);
    }

    public void findIn(SecretSpans spans, Rarity least, KnownSecrets.Filter also) {
        String text = spans.text();
        KnownSecrets.Filter filter = (from, to, rarity) -> rarity.isAtLeast(least)
                && also.counts(from, to, rarity)
                && !isInObjectName(text, from, to)
                && (rarity == Rarity.UNIQUE || !Identifiers.enclose(text, from, to));
        own.findIn(spans, filter);
        for (KnownSecrets other : inherited) {
            other.findIn(spans, filter);
        }
        findNames(spans, false);
    }

    /** The keyed form of a name that came from a secret. */
    public Optional<String> maskedName(String name) {
        return Optional.ofNullable(traced.provenance().names().get(name));
    }

    /**
     * A name such as {@code production} is just a word, except on either side of the slash in {@code namespace/name}.
     *
     * @param evenOrdinary whether it counts anywhere
     */
    public void findNames(SecretSpans spans, boolean evenOrdinary) {
        String text = spans.text();
        StringIndex<String> names = traced.names();
        if (!names.isEmpty()) {
            names.findIn(text, (from, to, shown) -> {
                if (SecretSpans.isWholeWord(text, from, to)
                        && (evenOrdinary
                                || text.startsWith("/", to)
                                || text.startsWith("/", from - 1)
                                || Rarity.of(text.substring(from, to)) != Rarity.ORDINARY)) {
                    spans.rename(from, to, shown);
                }
            });
        }
    }

    private boolean isInObjectName(String text, int from, int to) {
        int start = from;
        int end = to;
        while (start > 0 && to - start < LONGEST_NAME && isNameCharacter(text.charAt(start - 1))) {
            start--;
        }
        while (end < text.length() && end - start < LONGEST_NAME && isNameCharacter(text.charAt(end))) {
            end++;
        }
        return isShownName(text.substring(from, to)) || isShownName(text.substring(start, end));
    }

    private boolean isShownName(String name) {
        return objectNames.contains(name) && !traced.provenance().names().containsKey(name);
    }

    private static boolean isNameCharacter(char c) {
        return Character.isLetterOrDigit(c) || c == '-';
    }
}

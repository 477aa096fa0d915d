package dev.roundtrip.renderer.compare;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The words that occur in some non-secret texts. A word is a run of letters and digits. */
public final class PublicWords implements Predicate<String> {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]++");

    private final Set<String> words = new HashSet<>();

    public PublicWords(Stream<String> texts) {
        texts.flatMap(PublicWords::wordsOf).forEach(words::add);
    }

    public static Stream<String> wordsOf(String text) {
        return WORD.matcher(text).results().map(MatchResult::group);
    }

    @Override
    public boolean test(String word) {
        return words.contains(word);
    }
}

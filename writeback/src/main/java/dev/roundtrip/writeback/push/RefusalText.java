package dev.roundtrip.writeback.push;

import java.util.HashSet;
import java.util.Iterator;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes a host's answer to a push safe to show. The host may quote a secret that redaction missed, whole, truncated or
 * encoded. So this keeps only the words that cannot be a quotation, and hides the rest.
 */
final class RefusalText {
    private static final String HIDDEN = "***";
    private static final int MOST_SEARCHED = 8 << 20;

    /** A word, with the punctuation around it. */
    private static final Pattern WORD = Pattern.compile("([(\\['\"`]?+)(.*?)([)\\]'\"`.,:;!?]{0,3})");

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z][a-z]{0,19}|[A-Z]{2,12}");
    private static final Pattern CODE = Pattern.compile("GH0\\d\\d|\\d{1,3}(\\.\\d\\d)?|[^\\p{L}\\p{N}]?");

    /** Words that are common in hosts' messages. They are shown even if the push contains them too. */
    private static final Set<String> VOCABULARY = Set.of("""
            a access all allowed an and any are as at author be been blocked branch by can cannot changes check code
            commit commits committer contain contains could create declined denied detected due email error exceeds
            failed file files for found from github gitlab has have hook http in is it key large limit lock may mb
            must name no not of on only or past path permission policy pre-receive protected protection pull push
            read-only ref refused rejected remote repository request required rule rules secret secrets server
            signature signatures signed size status that the this to token too unpack unverified update violations was
            which with write you your
            """.strip().split("\\s+"));

    private RefusalText() {}

    /** Shows the {@code names} of the branch and its files. {@code pushed} has every file and message of the push. */
    static String censor(String words, Set<String> names, Stream<String> pushed) {
        String[] tokens = words.strip().split("\\s+", -1);
        Set<String> unquoted = new HashSet<>();
        for (String token : tokens) {
            String word = parts(token).group(2);
            if (PLAIN.matcher(word).matches()) {
                unquoted.add(lowerCase(word));
            }
        }
        unquoted.removeAll(VOCABULARY);
        removeQuoted(unquoted, pushed.iterator());

        StringBuilder shown = new StringBuilder();
        boolean hiding = false;
        for (String token : tokens) {
            Matcher parts = parts(token);
            String word = parts.group(2);
            boolean safe = VOCABULARY.contains(lowerCase(word))
                    || (unquoted.contains(lowerCase(word))
                            && PLAIN.matcher(word).matches())
                    || CODE.matcher(word).matches()
                    || names.contains(word.replaceFirst(":\\d{1,7}$", ""));
            if (safe || !hiding) {
                shown.append(' ').append(safe ? token : HIDDEN);
            }
            hiding = !safe;
        }
        return shown.toString().strip();
    }

    /** In a push that is too large to search, any word may be a quotation. */
    private static void removeQuoted(Set<String> words, Iterator<String> texts) {
        long searched = 0;
        while (!words.isEmpty() && texts.hasNext()) {
            String text = lowerCase(texts.next());
            searched += text.length();
            boolean tooLarge = searched > MOST_SEARCHED;
            words.removeIf(word -> tooLarge || text.contains(word));
        }
    }

    private static Matcher parts(String token) {
        Matcher parts = WORD.matcher(token);
        return parts.matches() ? parts : parts(HIDDEN);
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}

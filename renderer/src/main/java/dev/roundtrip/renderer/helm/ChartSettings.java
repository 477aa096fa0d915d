package dev.roundtrip.renderer.helm;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Recognises ordinary settings, such as a replica count or an image tag, in a Secret or an encrypted file. Both the key
 * and the value must look like a setting: a short number alone could be a PIN, and a {@code digest} a password's.
 */
record ChartSettings(ChartWords chart) {
    private static final Pattern CREDENTIAL =
            Pattern.compile("(?i)pass|pwd|secret|token|key|pin(?![a-z]{2})|credential|salt|otp|cvv");
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^A-Za-z]++|(?<=[a-z])(?=[A-Z])");
    private static final Set<String> MEASURES = Set.of("""
            port ports replica replicas count size timeout seconds interval period retention limit max min cpu memory \
            storage workers threads weight threshold percentage""".split(" ", -1));
    private static final Pattern OWNER = Pattern.compile("runAs(?:User|Group)|fsGroup");
    private static final Pattern AMOUNT = Pattern.compile("\\d{1,5}(?:\\.\\d{1,3})?(?:[KMGT]i?|[kmshdwy]|ms|%)?");
    private static final Set<String> IMAGE_PARTS =
            Set.of("name", "registry", "repository", "tag", "version", "digest", "policy");
    private static final Pattern IMAGE = Pattern.compile("(?!.*://)[\\w./:-]++(?:@sha256:\\p{XDigit}{64})?");
    private static final Pattern VERSION = Pattern.compile("v?\\d{1,4}(?:\\.\\d{1,4}){1,3}(?:-[a-z0-9.-]{1,20})?");

    /** @param parent the key of the map that holds {@code key} */
    boolean isSetting(String parent, String key, String text) {
        if (text.equals("true") || text.equals("false")) {
            return true;
        }
        if (CREDENTIAL.matcher(key).find()) {
            return false;
        }
        List<String> words = wordsOf(parent + " " + key);
        return isAmount(key, text) || isImage(words, text) || chart.branchesOn(text);
    }

    private static boolean isAmount(String key, String text) {
        return AMOUNT.matcher(text).matches()
                && (wordsOf(key).stream().anyMatch(MEASURES::contains)
                        || OWNER.matcher(key).matches());
    }

    private static boolean isImage(List<String> words, String text) {
        String last = words.isEmpty() ? "" : words.getLast();
        int image = words.lastIndexOf("image");
        boolean named = image >= 0
                && words.subList(image + 1, words.size()).stream()
                        .allMatch(word -> IMAGE_PARTS.contains(word) || word.equals("pull"));
        return named
                ? IMAGE.matcher(text).matches()
                : (last.equals("tag") || last.equals("version"))
                        && VERSION.matcher(text).matches();
    }

    private static List<String> wordsOf(String name) {
        return BETWEEN_WORDS
                .splitAsStream(name)
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
    }
}

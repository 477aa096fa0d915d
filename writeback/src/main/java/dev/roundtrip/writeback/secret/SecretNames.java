package dev.roundtrip.writeback.secret;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells {@code DB_PASSWORD} and {@code apiToken} from {@code passwordSecretRef} and {@code tokenExpirationSeconds}. */
final class SecretNames {
    private static final Pattern HINT = Pattern.compile("(?i)pass|pwd|token|secret|key");
    private static final Pattern BETWEEN_WORDS =
            Pattern.compile("[^A-Za-z]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})");
    private static final Pattern SECRET_WORD =
            Pattern.compile(".*(password|passwd|passphrase|token|apikey|secretkey|privatekey|clientsecret)s?");
    private static final Set<String> BEFORE_KEY =
            words("api secret access private signing encryption master license account auth shared");
    private static final Set<String> BEFORE_SECRET =
            words("client jwt session shared signing app api hmac oauth cookie consumer");

    /** A name that ends in one of these is about a secret, or says where one is. */
    private static final Set<String> ABOUT = words("""
            name names namespace ref refs reference secret secrets key selector file path dir url uri endpoint id arn \
            seconds minutes hours days ms ttl expiration expiry expires lifetime duration timeout interval period time \
            timestamp date at used since age type kind mode method policy format algorithm encryption length size \
            count limit enabled disabled required audience issuer header version status source provider env""");

    private SecretNames() {}

    static boolean isSecret(String name) {
        if (!HINT.matcher(name).find()) {
            return false;
        }
        String local = name.substring(name.lastIndexOf('/') + 1);
        List<String> words = BETWEEN_WORDS
                .splitAsStream(local)
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
        if (words.isEmpty()) {
            return false;
        }
        String last = words.getLast();
        String before = words.size() > 1 ? words.get(words.size() - 2) : "";
        return switch (last) {
            case "key" -> BEFORE_KEY.contains(before);
            case "secret" -> BEFORE_SECRET.contains(before) || local.endsWith("SECRET");
            case "pass", "pwd" -> !before.equals("proxy") && !local.equals("PWD");
            default ->
                !ABOUT.contains(last)
                        && (local.contains("SECRET_KEY") || words.stream().anyMatch(SECRET_WORD.asMatchPredicate()));
        };
    }

    private static Set<String> words(String text) {
        return Set.of(text.split(" ", -1));
    }
}

package dev.roundtrip.writeback.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Secrets that can be told by how they look or what they are called. */
public final class SecretShapes {
    /** A header with no key after it, as in a schema's description, is left alone. A key that is cut short is not. */
    private static final Pattern PRIVATE_KEY = Pattern.compile(
            "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=.{0,200}?[A-Za-z0-9+/]{16})"
                    + ".*?(?:-----END [A-Z0-9 ]{1,40}-----|\\z)|AGE-SECRET-KEY-1[A-Z0-9]+",
            Pattern.DOTALL);

    private static final Set<String> ENCODED_PRIVATE_KEY = Spellings.base64(" PRIVATE KEY-----".getBytes(UTF_8));
    private static final Pattern URL_PASSWORD =
            Pattern.compile("://[^\\s/:\"]*+:(?![0-9]{1,5}[/?#,])([^\\s\"]{1,512}?)@(?![^\\s/@\"]*+@)"
                    + "|(?<![\\w.-])[\\w.-]++:([^\\s\"]{1,512}?)@(?:tcp|unix)\\(");
    private static final String NAME = "(?<![\\w.-])([\\w.-]{3,100}+)";
    private static final String VALUE = "(?=(\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'[^'\\n]*+'|%s))";
    private static final Pattern ASSIGNMENT = Pattern.compile(NAME + "=" + VALUE.formatted("[^\\s&;\"']++"));
    private static final Pattern MEMBER = Pattern.compile("\"" + NAME + "\" *+: *+" + VALUE.formatted("(?!)"));
    private static final Pattern SETTING =
            Pattern.compile("(?m)^[ \\t-]*+" + NAME + "(?::[ \\t]| *+=)[ \\t]*+" + VALUE.formatted("\\S.*+"));
    private static final Pattern FLAG = Pattern.compile("(?<!\\S)--([\\w.-]++) ++" + VALUE.formatted("[^\\s-]\\S*+"));
    private static final Pattern BEARER = Pattern.compile("\\bBearer ([\\w.~+/=-]{16,}+)");
    private static final Pattern NO_SECRET = Pattern.compile("(?i)\"?(|true|false|null|\\$\\(\\w+\\)|\\$\\{\\w+})\"?");

    private SecretShapes() {}

    public static void findPrivateKeys(Spans spans) {
        String text = spans.text();
        if (text.contains("PRIVATE KEY") || text.contains("AGE-SECRET-KEY-")) {
            PRIVATE_KEY.matcher(text).results().forEach(key -> spans.add(key.start(), key.end()));
        }
        if (text.length() > 60) {
            KnownSecrets.findEncoded(ENCODED_PRIVATE_KEY, spans);
        }
    }

    /** Passwords in URLs, bearer tokens, and the likes of {@code password=...} and {@code "token": "..."}. */
    public static void findCredentials(Spans spans) {
        String text = spans.text();
        if (text.indexOf('@') >= 0) {
            for (Matcher url = URL_PASSWORD.matcher(text); url.find(); ) {
                int password = url.start(1) >= 0 ? 1 : 2;
                spans.add(url.start(password), url.end(password));
            }
        }
        BEARER.matcher(text).results().forEach(token -> spans.add(token.start(1), token.end(1)));
        findPairs(ASSIGNMENT, spans);
        findPairs(MEMBER, spans);
    }

    /** Values with secret names in a configuration file or a command line. Prose would be mistaken for these. */
    public static void findSettings(Spans spans) {
        findPairs(SETTING, spans);
        findPairs(FLAG, spans);
    }

    /** The whole text, if it goes by the name of a secret. */
    public static void findNamed(String name, Spans spans) {
        if (isSecret(name, spans.text())) {
            spans.add(0, spans.text().length());
        }
    }

    /** A switch or a reference to a variable is no secret, whatever its name. */
    private static boolean isSecret(String name, String value) {
        return SecretNames.isSecret(name) && !NO_SECRET.matcher(value).matches();
    }

    private static void findPairs(Pattern pattern, Spans spans) {
        for (Matcher found = pattern.matcher(spans.text()); found.find(); ) {
            String value = found.group(2);
            if (isSecret(found.group(1), value)) {
                int quote = value.length() > 1 && value.matches("\".*\"|'.*'") ? 1 : 0;
                spans.add(found.start(2) + quote, found.end(2) - quote);
            }
        }
    }
}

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
    private static final Pair ASSIGNMENT = Pair.of(NAME + "=", "[^\\s&;\"']++");
    private static final Pair MEMBER = Pair.of("\"" + NAME + "\" *+: *+", "(?!)");
    private static final Pair SETTING = Pair.of("(?m)^[ \\t-]*+" + NAME + "(?::[ \\t]| *+=)[ \\t]*+", "\\S.*+");
    private static final Pair FLAG = Pair.of("(?<!\\S)--([\\w.-]++) ++", "[^\\s-]\\S*+");
    private static final Pattern BEARER = Pattern.compile("\\bBearer ([\\w.~+/=-]{16,}+)");
    /** A switch or a reference to a variable is no secret, whatever its name. */
    private static final Pattern NO_SECRET = Pattern.compile("(?i)|true|false|null|\\$\\(\\w+\\)|\\$\\{\\w+}");

    /** A name with what separates it from its value, and that value, which may always be in quotes instead. */
    private record Pair(Pattern name, Pattern value) {
        static Pair of(String name, String unquoted) {
            return new Pair(
                    Pattern.compile(name),
                    Pattern.compile("\"((?:[^\"\\\\\\n]|\\\\.)*+)\"|'([^'\\n]*+)'|(" + unquoted + ")"));
        }
    }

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
        if (SecretNames.isSecret(name) && !NO_SECRET.matcher(spans.text()).matches()) {
            spans.add(0, spans.text().length());
        }
    }

    private static void findPairs(Pair pair, Spans spans) {
        String text = spans.text();
        Matcher name = pair.name().matcher(text);
        for (int from = 0; name.find(from); ) {
            from = name.end();
            Matcher value = pair.value().matcher(text).region(from, text.length());
            if (SecretNames.isSecret(name.group(1)) && value.lookingAt()) {
                int group = value.start(1) >= 0 ? 1 : value.start(2) >= 0 ? 2 : 3;
                if (!NO_SECRET.matcher(value.group(group)).matches()) {
                    spans.add(value.start(group), value.end(group));
                }
                from = value.end();
            }
        }
    }
}

package dev.roundtrip.writeback.secret;

import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds long random text, and ignores words, identifiers, hashes and public keys. */
public final class RandomText {
    static final int SHORTEST = 20;

    /** The share of a text, in percent, that words must make up for it to count as written by a person. */
    private static final int WORDY = 62;

    /** Group 1 matches public material and identifiers, which are skipped. Any other match is a run of base64. */
    private static final Pattern CANDIDATE =
            Pattern.compile("(-----BEGIN [A-Z0-9 ]{0,20}(?:CERTIFICATE|PUBLIC KEY|CRL|PARAMETERS)"
                    + "[A-Z ]{0,10}-----(?:[^-]|-(?!----))*+"
                    + "|(?<![\\w+/-])(?:arn:|ocid1\\.|/subscriptions/|projects/|(?i:sha(?:1|256|384|512))[:-])[^\\s\"',;?&]*+"
                    // Base64 of a PEM certificate or public key, of the same in DER, and of an SSH public key.
                    + "|(?:LS0tLS1CRUdJTiB(?:DRVJUSUZJQ0FUR|QVUJMSUMgS0VZ)|MII[\\w+/]{2}[DTjz]CC|MII[BC]IjANBg|MFkwEwYH"
                    + "|AAAA(?:B3NzaC1|C3NzaC1|E2VjZHNh))[\\w+/=\\r\\n]*+)"
                    + "|[\\w+/-]++={0,2}+");

    private static final Pattern ALPHANUMERIC = Pattern.compile("[A-Za-z0-9]++");
    private static final Pattern PIECE = Pattern.compile("[A-Z]?+[a-z]++|[A-Z]+(?![a-z])");
    private static final Pattern UNSPEAKABLE = Pattern.compile(
            "(?i)^[^aeiouy]*+$|[^aeiouy]{5}|^[^aeiouys][^aeiouyh][^aeiouy]|q[^ul]|[jvz][^aeiouysz]|[^aeiouynb][jxz]");
    private static final Set<String> SHORT_WORDS =
            Set.of("As", "At", "By", "Id", "If", "In", "Is", "My", "No", "Of", "On", "Or", "To", "Up");
    private static final Pattern ONE_CASE = Pattern.compile("(?!age1)[a-z0-9]{32,}+|[A-Z0-9]{32,}+={0,6}");
    private static final Pattern COMMIT = Pattern.compile("\\p{XDigit}{40}");
    private static final Pattern WITH_SYMBOLS =
            Pattern.compile("(?=[^!#$%^&*]*+[!#$%^&*])(?!.*://)[!#-&(-\\[\\]-~]{20,128}");

    private RandomText() {}

    /** Marks random text that mixes upper and lower case, which hashes and cloud identifiers do not. */
    public static void findIn(SecretSpans spans) {
        String text = spans.text();
        if (text.length() < SHORTEST || !mixesCases(text, Integer.MAX_VALUE)) {
            return;
        }
        for (Matcher run = CANDIDATE.matcher(text); run.find(); ) {
            if (run.start(1) >= 0 || run.end() - run.start() < SHORTEST) {
                continue;
            }
            int start = run.start();
            if (isRandom(run.group())
                    && (hasLongPiece(run.group()) || run.group().endsWith("="))) {
                spans.add(start, run.end());
            } else {
                ALPHANUMERIC
                        .matcher(run.group())
                        .results()
                        .filter(piece -> isRandom(piece.group()))
                        .forEach(piece -> spans.add(start + piece.start(), start + piece.end()));
            }
        }
    }

    /**
     * Whether a whole value is a key in hexadecimal or another alphabet of one case, or a password with symbols. Inside
     * longer text these look like hashes and code. Forty hexadecimal digits are assumed to be a commit.
     */
    static boolean isWholeKey(String value) {
        if (ONE_CASE.matcher(value).matches()) {
            return !COMMIT.matcher(value).matches() && hasGeneratedWord(value);
        }
        return value.length() <= 128 && WITH_SYMBOLS.matcher(value).matches() && isRandom(value);
    }

    /** A looser test, for text whose name or place already suggests a secret. */
    static boolean hasGeneratedWord(String text) {
        return ALPHANUMERIC
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .anyMatch(word ->
                        word.length() >= 12 && !isWordy(word) && !word.chars().allMatch(Character::isDigit));
    }

    private static boolean hasLongPiece(String text) {
        return ALPHANUMERIC
                .matcher(text)
                .results()
                .anyMatch(piece -> piece.end() - piece.start() >= 14 && !isWordy(piece.group()));
    }

    private static boolean isRandom(String text) {
        return text.length() >= SHORTEST && mixesCases(text, 9) && !isWordy(text);
    }

    /** Whether the case changes three times, and each case has at least one character in {@code rarest}. */
    private static boolean mixesCases(String text, int rarest) {
        int upper = 0;
        int lower = 0;
        int changes = 0;
        int last = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int kind = c >= 'A' && c <= 'Z' ? 1 : c >= 'a' && c <= 'z' ? -1 : c >= '0' && c <= '9' ? last : 0;
            upper += c >= 'A' && c <= 'Z' ? 1 : 0;
            lower += c >= 'a' && c <= 'z' ? 1 : 0;
            changes += kind * last < 0 ? 1 : 0;
            last = kind;
        }
        return changes >= 3 && Math.min(upper, lower) >= text.length() / rarest;
    }

    private static boolean isWordy(String text) {
        long inWords = 0;
        for (Matcher piece = PIECE.matcher(text); piece.find(); ) {
            int length = piece.end() - piece.start();
            boolean word =
                    length >= 3 ? !UNSPEAKABLE.matcher(piece.group()).find() : SHORT_WORDS.contains(piece.group());
            inWords += word ? length : 0;
        }
        return 100 * inWords
                >= WORDY * text.chars().filter(Character::isLetterOrDigit).count();
    }
}

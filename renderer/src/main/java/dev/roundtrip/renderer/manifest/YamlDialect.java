package dev.roundtrip.renderer.manifest;

import java.util.BitSet;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Makes the YAML 1.2 parser read like kubectl's YAML 1.1. A character on which they differ is replaced by a private-use
 * placeholder, and is restored once the style of the scalar around it is known.
 */
final class YamlDialect {
    /** Backslashes of escapes that only one version knows, and a dash or colon that ends a value in a [list]. */
    private static final Pattern AMBIGUOUS = Pattern.compile("\\\\\\\\|\\\\(?=[LP'/]|(?:u|U0000)[dD][89a-fA-F])"
            + "|(?<=[\\s\\[{,])-(?=[,\\]}])|(?<=[^\\s\"'\\\\\\[\\]{},]):(?=[,\\]}])|[\\u0085\\u2028\\u2029]");

    private static final String HIDDEN = "\\-:\u2028\u2029";
    private static final int FIRST_PLACEHOLDER = 0xF0000;
    private static final Pattern ESCAPED_PLACEHOLDER = Pattern.compile("\\\\U000[fF](\\p{XDigit}{4})");

    private final String[] placeholders;
    private final String text;

    YamlDialect(String source) {
        placeholders = mayBeAmbiguous(source) ? unusedIn(source) : new String[0];
        text = placeholders.length == 0
                ? source
                : AMBIGUOUS.matcher(source).replaceAll(found -> Matcher.quoteReplacement(hide(found.group())));
    }

    /** The text for the parser. */
    String text() {
        return text;
    }

    /** The scalar's value, or nothing if it has an escape that kubectl refuses. */
    Optional<String> value(ScalarEvent scalar) {
        String value = scalar.getValue();
        if (placeholders.length == 0 || value.codePoints().allMatch(c -> c < FIRST_PLACEHOLDER)) {
            return Optional.of(value);
        }
        String backslash = placeholder('\\');
        if (scalar.isDQuoted()) {
            value = value.replace(backslash + "L", "\u2028")
                    .replace(backslash + "P", "\u2029")
                    .replace(backslash + "'", "'");
            if (value.contains(backslash)) {
                return Optional.empty();
            }
        }
        value = unfold(value, scalar);
        for (int i = 0; i < placeholders.length; i++) {
            value = value.replace(placeholders[i], HIDDEN.substring(i, i + 1));
        }
        return Optional.of(value);
    }

    /** In YAML 1.1, U+0085, U+2028 and U+2029 end a line, and the last two stay in the value. */
    private String hide(String ambiguous) {
        return switch (ambiguous) {
            case "\\\\" -> ambiguous;
            case "\u0085" -> "\n";
            case "\u2028", "\u2029" -> placeholder(ambiguous.charAt(0)) + "\n";
            default -> placeholder(ambiguous.charAt(0));
        };
    }

    /** Removes the white space that came from the line feed that {@link #hide} put after each separator. */
    private String unfold(String value, ScalarEvent scalar) {
        if (!value.contains(placeholder('\u2028')) && !value.contains(placeholder('\u2029'))) {
            return value;
        }
        String separator = "([" + placeholder('\u2028') + placeholder('\u2029') + "])";
        String folded =
                scalar.isLiteral() || scalar.isFolded() ? separator + "[ \n]" : "(?<![ \t])[ \t]*+" + separator + " ?";
        return value.replaceAll("(?<![ \t])[ \t]*+" + separator + "\\z", "").replaceAll(folded, "$1");
    }

    private String placeholder(char hidden) {
        return placeholders[HIDDEN.indexOf(hidden)];
    }

    private static boolean mayBeAmbiguous(String source) {
        char before = ' ';
        for (int i = 0; i < source.length(); i++) {
            char c = source.charAt(i);
            boolean endsItem = (before == '-' || before == ':') && (c == ',' || c == ']' || c == '}');
            if (endsItem || (before == '\\' && "LP'/uU".indexOf(c) >= 0) || c == 0x85 || c == 0x2028 || c == 0x2029) {
                return true;
            }
            before = c;
        }
        return false;
    }

    private static String[] unusedIn(String source) {
        BitSet used = new BitSet();
        source.codePoints().filter(c -> c >= FIRST_PLACEHOLDER).forEach(c -> used.set(c - FIRST_PLACEHOLDER));
        ESCAPED_PLACEHOLDER.matcher(source).results().forEach(found -> used.set(Integer.parseInt(found.group(1), 16)));
        String[] unused = new String[HIDDEN.length()];
        for (int i = 0, next = 0; i < unused.length; i++, next++) {
            next = used.nextClearBit(next);
            unused[i] = Character.toString(Math.min(FIRST_PLACEHOLDER + next, Character.MAX_CODE_POINT));
        }
        return unused;
    }
}

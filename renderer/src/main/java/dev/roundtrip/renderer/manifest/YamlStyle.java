package dev.roundtrip.renderer.manifest;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import tools.jackson.databind.JsonNode;

/** Formats scalars so that readers of YAML 1.1 and of 1.2 get the same value. */
final class YamlStyle {
    /** Text that some reader takes for a number or a time, including base 60, dates, and numbers too large for kubectl. */
    private static final Pattern NUMERIC = Pattern.compile(
            "[-+]?(?:0[xXoObB][-+0-9a-fA-F_]+|[0-9_]*+\\.?[0-9_]*+(?:[eE][-+]?[0-9]+)?|[0-9][0-9_]*+:[0-9:]+(?:\\.[0-9_]*)?)"
                    + "|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ]+[0-9]{1,2}:.*)?");

    private YamlStyle() {}

    /** The emitter falls back to quotes by itself where punctuation or spaces rule out the style asked for. */
    static ScalarStyle of(String text) {
        if (hasInvisible(text)) {
            return ScalarStyle.DOUBLE_QUOTED;
        }
        if (text.indexOf('\n') >= 0) {
            // kubectl cannot find the indentation of a block whose first line begins with a tab.
            return text.isBlank() || text.startsWith("\t") ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.LITERAL;
        }
        boolean ambiguous = !YamlScalars.resolve(text).isString()
                || (YamlScalars.startsLikeNumber(text) && NUMERIC.matcher(text).matches())
                || text.equals("<<")
                || text.equals("=")
                || text.indexOf('\t') >= 0;
        return ambiguous ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.PLAIN;
    }

    /** Escapes the characters that the emitter left raw. {@link #of} has made sure that they are in double quotes. */
    static String escapeInvisibles(String yaml) {
        if (!hasInvisible(yaml)) {
            return yaml;
        }
        StringBuilder escaped = new StringBuilder();
        yaml.chars().forEach(c -> escaped.append(isInvisible(c) ? "\\u%04X".formatted(c) : (char) c));
        return escaped.toString();
    }

    static String number(JsonNode number) {
        if (number.isIntegralNumber() && number.canConvertToLong()) {
            return number.asString();
        }
        JsonNode value = YamlScalars.real(number.doubleValue());
        if (value.isIntegralNumber()) {
            return value.asString();
        }
        BigDecimal digits = BigDecimal.valueOf(value.doubleValue()).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent < -4 || digits.scale() <= 0
                ? String.format(Locale.ROOT, "%se%+03d", digits.movePointLeft(exponent), exponent)
                : digits.toPlainString();
    }

    private static boolean hasInvisible(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (isInvisible(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInvisible(int c) {
        return c < ' '
                ? c != '\n' && c != '\t'
                : c >= 0x7F && (c < 0xA0 || c == 0x2028 || c == 0x2029 || c == 0xFEFF || c >= 0xFFFE);
    }
}

package dev.roundtrip.renderer.manifest;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.NullNode;

/** Resolves an unquoted value as kubectl does: YAML 1.1's booleans, Go's number syntax, and no dates or base 60. */
public final class YamlScalars {
    private static final Pattern INTEGER = Pattern.compile(
            "([-+]?)(?:0[xX]0*([0-9a-fA-F]{1,16})|0[bB]0*([01]{1,64})|0[oO]?0*([0-7]{1,22})|([1-9][0-9]{0,19}|0))");
    private static final int[] RADIX_OF_GROUP = {0, 0, 16, 2, 8, 10};
    private static final Pattern REAL = Pattern.compile("[-+]?(?:\\.[0-9]+|[0-9]++(?:\\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?");
    private static final Pattern LOOSE_UNDERSCORE = Pattern.compile("(?<![0-9])_|_(?![0-9])");

    private YamlScalars() {}

    /** May give an infinite number or NaN, which JSON cannot hold. */
    public static JsonNode resolve(String text) {
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> NullNode.getInstance();
            case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE" -> BooleanNode.TRUE;
            case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE" -> BooleanNode.FALSE;
            case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF" -> DoubleNode.valueOf(Double.POSITIVE_INFINITY);
            case "-.inf", "-.Inf", "-.INF" -> DoubleNode.valueOf(Double.NEGATIVE_INFINITY);
            case ".nan", ".NaN", ".NAN" -> DoubleNode.valueOf(Double.NaN);
            default -> startsLikeNumber(text) ? numberOrString(text) : Json.string(text);
        };
    }

    static boolean startsLikeNumber(String text) {
        return "0123456789+-.".indexOf(text.charAt(0)) >= 0;
    }

    /** The text that an unquoted key becomes. kubectl prints a fractional one with a 32-bit float's precision. */
    static String key(String text, JsonNode value) {
        if (!value.isNumber() || INTEGER.matcher(text.replace("_", "")).matches()) {
            return value.asString();
        }
        float number = (float) value.doubleValue();
        if (!Float.isFinite(number)) {
            return Float.isNaN(number) ? ".nan" : number > 0 ? ".inf" : "-.inf";
        }
        BigDecimal digits = new BigDecimal(Float.toString(number)).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent < -4 || exponent >= 6
                ? String.format(Locale.ROOT, "%se%+03d", digits.movePointLeft(exponent), exponent)
                : digits.toPlainString();
    }

    static JsonNode integer(long value) {
        return value == (int) value ? IntNode.valueOf((int) value) : LongNode.valueOf(value);
    }

    /** kubectl converts through JSON, which drops the fraction of a whole number. So 1.0 becomes the integer 1. */
    static JsonNode real(double value) {
        if (value == Math.rint(value) && Math.abs(value) < 0x1p63) {
            return integer(BigDecimal.valueOf(value).longValue());
        }
        return DoubleNode.valueOf(value);
    }

    private static JsonNode numberOrString(String text) {
        if (text.charAt(0) == '.' && LOOSE_UNDERSCORE.matcher(text).find()) {
            return Json.string(text);
        }
        String plain = text.replace("_", "");
        Matcher integer =
                INTEGER.matcher(plain.startsWith("0b-") ? "-0b" + plain.substring(3) : plain.replace("0b+", "+0b"));
        if (integer.matches()) {
            int group = 2;
            while (integer.group(group) == null) {
                group++;
            }
            BigInteger value = new BigInteger(integer.group(1) + integer.group(group), RADIX_OF_GROUP[group]);
            if (value.bitLength() < Long.SIZE) {
                return integer(value.longValue());
            }
            if (value.bitLength() == Long.SIZE && integer.group(1).isEmpty()) {
                return real(value.doubleValue());
            }
        }
        double real = REAL.matcher(plain).matches() ? Double.parseDouble(plain) : Double.NaN;
        return Double.isFinite(real) ? real(real) : Json.string(text);
    }
}

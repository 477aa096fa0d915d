package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Prints JSON exactly as the API server does, which uses {@code encoding/json} of Go 1.22 or later. */
final class GoJson {
    private GoJson() {}

    static String print(JsonNode value) {
        StringBuilder out = new StringBuilder();
        print(value, out);
        return out.toString();
    }

    private static void print(JsonNode value, StringBuilder out) {
        if (value.isObject()) {
            out.append('{');
            String separator = "";
            for (Map.Entry<String, JsonNode> member : value.properties()) {
                printString(member.getKey(), out.append(separator));
                print(member.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else if (value.isArray()) {
            out.append('[');
            for (int i = 0; i < value.size(); i++) {
                print(value.path(i), out.append(i == 0 ? "" : ","));
            }
            out.append(']');
        } else if (value.isString()) {
            printString(value.stringValue(), out);
        } else if (value.isFloatingPointNumber()) {
            out.append(real(value.doubleValue()));
        } else {
            out.append(Json.print(value));
        }
    }

    private static void printString(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int named = "\"\\\b\f\n\r\t".indexOf(c);
            if (named >= 0) {
                out.append('\\').append("\"\\bfnrt".charAt(named));
            } else if (c < ' ' || "&<>\u2028\u2029".indexOf(c) >= 0) {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }

    private static String real(double number) {
        BigDecimal digits = BigDecimal.valueOf(number).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent >= -6 && exponent < 21
                ? digits.toPlainString()
                : digits.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                        + (exponent < 0 ? "e" : "e+")
                        + exponent;
    }
}

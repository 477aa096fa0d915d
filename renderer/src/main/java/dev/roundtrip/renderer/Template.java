package dev.roundtrip.renderer;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text with the shell-like expressions that Flux knows. {@code $$} is a dollar sign, and {@code $var} stays. */
final class Template {
    private static final Pattern HEAD =
            Pattern.compile("(#?)([\\p{L}\\p{Nd}_]+)(:[-=?+]|[=:]|,,?|\\^\\^?|/[/#%]?|##?|%%?|)");
    private static final int MAX_DEPTH = 20;

    private final String text;
    private final Map<String, String> variables;
    private final String subject;
    private final Set<String> unset = new HashSet<>();
    private int at;
    private int depth;
    private long produced;

    /** @param subject whose text it is, for messages */
    Template(String text, Map<String, String> variables, String subject) {
        this.text = text;
        this.variables = variables;
        this.subject = subject;
    }

    String expand() throws RenderException {
        StringBuilder expanded = new StringBuilder();
        while (at < text.length()) {
            if (take("$$")) {
                expanded.append('$');
            } else if (take("${")) {
                expanded.append(expression());
            } else {
                expanded.append(text.charAt(at++));
            }
        }
        return expanded.toString();
    }

    /** The variables that were used with no value and no default. */
    Set<String> unset() {
        return Set.copyOf(unset);
    }

    private String expression() throws RenderException {
        Matcher head = HEAD.matcher(text).region(at, text.length());
        if (!head.lookingAt() || ++depth > MAX_DEPTH) {
            throw malformed();
        }
        at = head.end();
        String value = variables.getOrDefault(head.group(2), "");
        String operator = head.group(3);
        boolean hasDefault = operator.equals("=") || (operator.length() == 2 && operator.startsWith(":"));
        if (!hasDefault && !variables.containsKey(head.group(2))) {
            unset.add(head.group(2));
        }
        String result;
        if (hasDefault) {
            String fallback = argument("}", false);
            result = value.isEmpty() ? fallback : value;
        } else {
            result = head.group(1).isEmpty() ? transform(value, operator) : String.valueOf(value.length());
        }
        if (!take("}")) {
            throw malformed();
        }
        depth--;
        requireRoom(result.length());
        produced += result.length();
        return result;
    }

    private String transform(String value, String operator) throws RenderException {
        int first = value.isEmpty() ? 0 : value.offsetByCodePoints(0, 1);
        return switch (operator) {
            case "" -> value;
            case "^^" -> value.toUpperCase(Locale.ROOT);
            case ",," -> value.toLowerCase(Locale.ROOT);
            case "^" -> value.substring(0, first).toUpperCase(Locale.ROOT) + value.substring(first);
            case "," -> value.substring(0, first).toLowerCase(Locale.ROOT) + value.substring(first);
            case ":" -> slice(value, argument(":}", false), take(":") ? argument("}", false) : "" + value.length());
            case "#", "##" -> dropPrefix(value, argument("}", false), operator.length() == 2);
            case "%", "%%" ->
                reverse(dropPrefix(reverse(value), reverse(argument("}", false)), operator.length() == 2));
            default -> replace(value, operator);
        };
    }

    private String replace(String value, String operator) throws RenderException {
        String old = argument("/", true);
        if (!take("/")) {
            throw malformed();
        }
        String replacement = argument("}", true);
        if (operator.equals("//")) {
            requireRoom((value.length() + 1L) / Math.max(1, old.length()) * replacement.length());
            return value.replace(old, replacement);
        }
        int from =
                operator.equals("/") ? value.indexOf(old) : operator.equals("/#") ? 0 : value.length() - old.length();
        return value.startsWith(old, from)
                ? value.substring(0, from) + replacement + value.substring(from + old.length())
                : value;
    }

    private String argument(String ends, boolean escapes) throws RenderException {
        StringBuilder argument = new StringBuilder();
        while (at < text.length() && ends.indexOf(text.charAt(at)) < 0) {
            if (escapes && (take("\\/") || take("\\\\") || take("$$"))) {
                argument.append(text.charAt(at - 1));
            } else if (take("${")) {
                argument.append(expression());
            } else {
                argument.append(text.charAt(at++));
            }
        }
        return argument.toString();
    }

    /** Negative numbers count from the end. What is not a number leaves the value whole. */
    private static String slice(String value, String offset, String length) {
        if (!offset.matches("[-+]?[0-9]{1,9}") || !length.matches("[-+]?[0-9]{1,9}")) {
            return value;
        }
        int start = Integer.parseInt(offset);
        int count = Integer.parseInt(length);
        int from = Math.clamp(start < 0 ? value.length() + start : start, 0, value.length());
        return value.substring(from, Math.clamp((count < 0 ? value.length() : from) + count, from, value.length()));
    }

    private static String dropPrefix(String value, String pattern, boolean longest) {
        BitSet lengths = new Wildcard(pattern).prefixLengths(value);
        return value.substring(Math.max(0, longest ? lengths.length() - 1 : lengths.nextSetBit(1)));
    }

    private static String reverse(String value) {
        return new StringBuilder(value).reverse().toString();
    }

    private boolean take(String token) {
        boolean found = text.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }

    private void requireRoom(long length) throws RenderException {
        if (produced + length > Limits.OBJECT) {
            throw new RenderException("%s: its variables expand to more than %s. Use smaller values"
                    .formatted(subject, Limits.size(Limits.OBJECT)));
        }
    }

    private RenderException malformed() {
        return new RenderException(subject + ": a ${...} expression is malformed. Write $${ to keep it as text,"
                + " or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled");
    }
}

package dev.roundtrip.renderer.template;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * One action of a Go template, from its opening braces to the end of its closing ones.
 *
 * @param trimsBefore whether it begins with a dash, which removes the white space before it
 */
record TemplateAction(int start, int end, boolean trimsBefore, boolean trimsAfter, List<Token> tokens) {
    record Token(String text, int start, int end) {}

    private static final Set<String> BEFORE_A_COMMAND = Set.of("(", "|", ":=", "=", "if", "with", "range");

    /** Skips comments, and stops at an action that is never closed, which Helm refuses anyway. */
    static List<TemplateAction> allIn(String text) {
        List<TemplateAction> actions = new ArrayList<>();
        int start = text.indexOf("{{");
        while (start >= 0) {
            boolean trimsBefore = text.startsWith("-", start + 2) && isSpace(text, start + 3);
            int at = start + (trimsBefore ? 4 : 2);
            if (text.startsWith("/*", at)) {
                at = text.indexOf("*/", at + 2);
                start = at < 0 ? -1 : text.indexOf("{{", at);
                continue;
            }
            List<Token> tokens = new ArrayList<>();
            while (at < text.length() && !text.startsWith("}}", at) && !isTrimmingEnd(text, at)) {
                int end = tokenEnd(text, at);
                if (!isSpace(text, at)) {
                    tokens.add(new Token(text.substring(at, end), at, end));
                }
                at = end;
            }
            if (at >= text.length()) {
                break;
            }
            boolean trimsAfter = isTrimmingEnd(text, at);
            int end = at + (trimsAfter ? 4 : 2);
            actions.add(new TemplateAction(start, end, trimsBefore, trimsAfter, tokens));
            start = text.indexOf("{{", end);
        }
        return actions;
    }

    /** The token at a position, or the empty string. */
    String word(int position) {
        return position >= 0 && position < tokens.size() ? tokens.get(position).text() : "";
    }

    /** The content of the string literal at a position, or the empty string. */
    String literal(int position) {
        String word = word(position);
        return word.length() > 1 && "\"`".indexOf(word.charAt(0)) >= 0 ? word.substring(1, word.length() - 1) : "";
    }

    /** Whether the token is the function of its command, as opposed to an argument. */
    boolean beginsCommand(int position) {
        return position == 0
                || BEFORE_A_COMMAND.contains(word(position - 1))
                || (position == 2 && Set.of("template", "block").contains(word(0)));
    }

    /** The position of the last token of the command that begins at {@code position}. */
    int lastOfCommand(int position) {
        int depth = 0;
        for (int next = position + 1; next < tokens.size(); next++) {
            String word = word(next);
            if (depth == 0 && (word.equals("|") || word.equals(")"))) {
                return next - 1;
            }
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
        }
        return tokens.size() - 1;
    }

    /** The position of the first token of the pipeline that the token at {@code position} is a command of. */
    int firstOfPipeline(int position) {
        int depth = 0;
        for (int before = position - 1; before >= 0; before--) {
            depth += word(before).equals(")") ? 1 : word(before).equals("(") ? -1 : 0;
            if (depth < 0) {
                return before + 1;
            }
        }
        return 0;
    }

    private static int tokenEnd(String text, int start) {
        char first = text.charAt(start);
        int at = start + 1;
        if (first == '"' || first == '\'' || first == '`') {
            while (at < text.length() && text.charAt(at) != first) {
                at += first != '`' && text.charAt(at) == '\\' ? 2 : 1;
            }
            return Math.min(at + 1, text.length());
        }
        if (text.startsWith(":=", start)) {
            return start + 2;
        }
        while (isWordPart(first) && at < text.length() && isWordPart(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static boolean isWordPart(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '.' || c == '$';
    }

    private static boolean isTrimmingEnd(String text, int at) {
        return isSpace(text, at) && text.startsWith("-}}", at + 1);
    }

    private static boolean isSpace(String text, int at) {
        return at < text.length() && " \t\r\n".indexOf(text.charAt(at)) >= 0;
    }
}

package dev.roundtrip.writeback.model;

/** Makes untrusted text safe for one line of a message, a page or a terminal. */
public final class OneLine {
    private OneLine() {}

    /** Escapes line breaks and other invisible characters, and truncates after {@code limit} characters. */
    public static String of(String text, int limit) {
        StringBuilder line = new StringBuilder();
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            if (line.length() >= limit) {
                return line + "...";
            }
            int c = text.codePointAt(at);
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> line.append(c == '\n' ? "\\n" : "\\u%04x".formatted(c));
                default -> line.appendCodePoint(c);
            }
        }
        return line.toString();
    }
}

package dev.roundtrip.renderer.edit;

/** The text of a file, with its original line ends. */
record FileText(String chars) {
    /** Where a line starts, counted from 1. A byte order mark is not part of the first. */
    int startOfLine(int line) {
        int at = chars.startsWith("\uFEFF") ? 1 : 0;
        for (int i = 1; i < line; i++) {
            at = nextLine(at);
        }
        return at;
    }

    int lineStart(int at) {
        return Math.max(chars.lastIndexOf('\n', at - 1) + 1, startOfLine(1));
    }

    /** The offset of the line's CR or LF. */
    int lineEnd(int at) {
        int feed = chars.indexOf('\n', at);
        return feed < 0 ? chars.length() : feed > at && chars.charAt(feed - 1) == '\r' ? feed - 1 : feed;
    }

    int nextLine(int at) {
        int feed = chars.indexOf('\n', at);
        return feed < 0 ? chars.length() : feed + 1;
    }

    int column(int at) {
        return at - lineStart(at);
    }

    boolean beginsLine(int at) {
        return chars.substring(lineStart(at), at).isBlank();
    }

    String indentation(int at) {
        String line = chars.substring(lineStart(at), lineEnd(at));
        return line.substring(0, line.length() - line.stripLeading().length());
    }

    /** Replaces a range. Line feeds in {@code replacement} become the line end that the file uses there. */
    FileText splice(int from, int to, String replacement) {
        int feed = chars.indexOf('\n', from) < 0 ? chars.lastIndexOf('\n') : chars.indexOf('\n', from);
        boolean crlf = feed > 0 && chars.charAt(feed - 1) == '\r';
        return new FileText(chars.substring(0, from)
                + (crlf ? replacement.replace("\n", "\r\n") : replacement)
                + chars.substring(to));
    }
}

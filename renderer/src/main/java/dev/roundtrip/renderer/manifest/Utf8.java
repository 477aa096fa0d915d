package dev.roundtrip.renderer.manifest;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Text as Windows editors save it, with a byte order mark, turned into plain UTF-8. */
public final class Utf8 {
    private Utf8() {}

    public static byte[] of(byte[] text) {
        String start = new String(text, 0, Math.min(3, text.length), StandardCharsets.ISO_8859_1);
        if (start.startsWith("\u00FF\u00FE") || start.startsWith("\u00FE\u00FF")) {
            return new String(text, StandardCharsets.UTF_16).getBytes(StandardCharsets.UTF_8);
        }
        return start.equals("\u00EF\u00BB\u00BF") ? Arrays.copyOfRange(text, 3, text.length) : text;
    }
}

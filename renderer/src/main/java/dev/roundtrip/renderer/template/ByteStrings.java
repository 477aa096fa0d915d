package dev.roundtrip.renderer.template;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/** Strings that hold one byte in each character, since the values of Secrets and of Go's templates need not be text. */
public final class ByteStrings {
    private ByteStrings() {}

    public static String of(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    public static String text(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    public static boolean isText(String bytes) {
        return of(text(bytes)).equals(bytes);
    }

    public static String encode(String bytes) {
        return Base64.getEncoder().encodeToString(bytes.getBytes(ISO_8859_1));
    }

    /** Returns the empty string for invalid base64. */
    public static String decode(String base64) {
        try {
            return new String(
                    Base64.getDecoder().decode(base64.replace("\n", "").replace("\r", "")), ISO_8859_1);
        } catch (IllegalArgumentException _) {
            return "";
        }
    }
}

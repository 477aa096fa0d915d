package dev.roundtrip.git.signing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Optional;

/** A commit or a tag, split into the signed content and the signature. The strings have one character per byte. */
public record SignedObject(String covered, String armor) {
    private static final String HEADER = "\ngpgsig ";

    public static Optional<SignedObject> ofCommit(byte[] raw) {
        String text = new String(raw, ISO_8859_1);
        int start = text.indexOf(HEADER);
        int body = text.indexOf("\n\n");
        if (start < 0 || start > body) {
            return Optional.empty();
        }
        int end = text.indexOf('\n', start + 1);
        while (text.startsWith(" ", end + 1)) {
            end = text.indexOf('\n', end + 1);
        }
        return Optional.of(new SignedObject(
                text.substring(0, start) + text.substring(end),
                text.substring(start + HEADER.length(), end).replace("\n ", "\n") + "\n"));
    }

    public static Optional<SignedObject> ofTag(byte[] raw) {
        String text = new String(raw, ISO_8859_1);
        int start = text.lastIndexOf("\n-----BEGIN ") + 1;
        return start == 0
                ? Optional.empty()
                : Optional.of(new SignedObject(text.substring(0, start), text.substring(start)));
    }

    byte[] content() {
        return covered.getBytes(ISO_8859_1);
    }

    byte[] signature() {
        return armor.getBytes(ISO_8859_1);
    }
}

package dev.roundtrip.git;

import java.util.regex.Pattern;

/** A name and an email address, cleaned so that they are valid in a commit's header. The name is never empty. */
public record Author(String name, String email) {
    private static final Pattern UNSAFE =
            Pattern.compile("[<>\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]+");
    private static final int MAX_LENGTH = 400;

    public Author {
        name = clean(name, " ");
        name = name.isEmpty() ? "unknown" : name;
        email = clean(email, "");
    }

    private static String clean(String text, String replacement) {
        String safe = UNSAFE.matcher(text).replaceAll(replacement).strip();
        int length = Math.min(MAX_LENGTH, safe.codePointCount(0, safe.length()));
        return safe.substring(0, safe.offsetByCodePoints(0, length)).strip();
    }
}

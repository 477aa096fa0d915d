package dev.roundtrip.git;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.regex.Pattern;
import org.eclipse.jgit.lib.PersonIdent;
import org.jspecify.annotations.Nullable;

/** A name and an address that fit a commit's header, whatever text they were made from. The name is never empty. */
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

    public static Author of(@Nullable PersonIdent ident) {
        return ident == null ? new Author("", "") : new Author(ident.getName(), ident.getEmailAddress());
    }

    public PersonIdent at(Instant time) {
        return new PersonIdent(name, email, time, ZoneOffset.UTC);
    }
}

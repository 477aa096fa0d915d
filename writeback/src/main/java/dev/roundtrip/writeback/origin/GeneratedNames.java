package dev.roundtrip.writeback.origin;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises names from Kustomize's generators. Their suffix is a plain hash of the content, so it can leak it. */
public final class GeneratedNames {
    private static final Pattern SUFFIX = Pattern.compile("-([bcdfghkmt2456789]{10})$");

    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9.-]{0,252}+");

    private GeneratedNames() {}

    public static boolean isOne(String text) {
        return NAME.matcher(text).matches() && suffixOf(text).isPresent();
    }

    public static Optional<String> suffixOf(String name) {
        Matcher suffix = SUFFIX.matcher(name);
        return suffix.find() ? Optional.of(suffix.group(1)) : Optional.empty();
    }
}

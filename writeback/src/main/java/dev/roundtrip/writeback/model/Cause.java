package dev.roundtrip.writeback.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Why a state commit was made. The names are stored in queued commits. */
public enum Cause {
    DEPLOY,
    OPERATOR,
    MANUAL,
    REVERT,
    STATUS,
    RESYNC;

    /** The value of the {@code Roundtrip-Cause} trailer. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Optional<Cause> of(String word) {
        return Arrays.stream(values())
                .filter(cause -> cause.word().equals(word))
                .findFirst();
    }
}

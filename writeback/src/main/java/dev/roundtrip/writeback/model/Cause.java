package dev.roundtrip.writeback.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Why a state commit was made. */
public enum Cause {
    DEPLOY,
    OPERATOR,
    MANUAL,
    REVERT,
    STATUS,
    RESYNC;

    /** As the {@code Roundtrip-Cause} trailer spells it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Optional<Cause> of(String word) {
        return Arrays.stream(values())
                .filter(cause -> cause.word().equals(word))
                .findFirst();
    }
}

package dev.roundtrip.e2e.harness;

/** How much {@code e2e/test} was asked to run. */
public final class RunMode {
    /** True under {@code --long}: seeded tests take many seeds and steps, and other tests use their full sizes. */
    public static final boolean SOAK = Boolean.getBoolean("roundtrip.long");

    /** True under {@code --all} and {@code --long}, and when tests are named. */
    public static final boolean ALL = SOAK || Boolean.getBoolean("roundtrip.all");

    private RunMode() {}

    static boolean includesSoak() {
        return SOAK;
    }

    static boolean includesLongRun() {
        return ALL;
    }
}

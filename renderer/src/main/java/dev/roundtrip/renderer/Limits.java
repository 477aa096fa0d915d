package dev.roundtrip.renderer;

import java.time.Duration;
import java.util.Locale;

/** The limits that {@code docs/limits.md} states, apart from those of YAML and of downloads. Sizes are in bytes. */
final class Limits {
    static final int FILE = 16 << 20;
    static final int READ = 64 << 20;
    static final int ENTRIES = 50_000;
    static final Duration READING = Duration.ofMinutes(5);

    static final int OBJECTS = 25_000;
    static final int ALL_OBJECTS = 32 << 20;

    /** The API server takes no larger request. */
    static final int OBJECT = 3 << 20;

    static final int OBJECT_VALUES = 100_000;

    static final String SPLIT = "Split the app over several GitSyncs";

    private Limits() {}

    /** Rounded up, so that what is past a limit never reads as the limit itself. */
    static String size(long bytes) {
        long tenths = Math.ceilDiv(10 * bytes, 1 << 20);
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " MiB";
    }

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }
}

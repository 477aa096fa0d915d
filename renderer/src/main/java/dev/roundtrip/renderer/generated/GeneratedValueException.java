package dev.roundtrip.renderer.generated;

/** A generated value cannot be kept. The message names its key and the way out, and quotes no value. */
public final class GeneratedValueException extends Exception {
    GeneratedValueException(String origin, SecretEntry seed, String problem) {
        super(origin + ": " + problem
                + ". Supply the value in the chart's values. To have it generated anew instead, delete the Secret if it has not been adopted yet,"
                + " or else run roundtrip reclaim secret/" + seed.secret().name());
    }
}

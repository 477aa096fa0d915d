package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.template.ByteStrings;
import dev.roundtrip.renderer.template.CallOverrides;
import dev.roundtrip.renderer.template.RandomCall;
import java.util.List;
import java.util.regex.Pattern;

/** Makes decoys for secret values. A decoy differs in every letter and digit, but a chart can still parse it. */
public final class Decoys {
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{6,}+={0,2}");
    private static final Pattern STRUCTURED = Pattern.compile("://|\\s|^[{\\[]");

    /** A shorter random value repeats by chance too often, so it gets a decoy instead of a new random result. */
    private static final int UNREPEATABLE = 8;

    private Decoys() {}

    public static String of(String value) {
        String decoded = value.length() % 4 == 0 && BASE64.matcher(value).matches() ? ByteStrings.decode(value) : "";
        if (!decoded.isEmpty() && decoded.chars().allMatch(c -> (c >= ' ' && c <= '~') || c == '\n')) {
            return ByteStrings.encode(of(decoded));
        }
        boolean structured =
                STRUCTURED.matcher(value).find() || BASE64.matcher(value).matches();
        String punctuation = value.chars().anyMatch(Character::isLetterOrDigit) ? "-._/:" : "";
        StringBuilder decoy = new StringBuilder();
        value.chars().forEach(c -> {
            boolean stays = !Character.isLetterOrDigit(c) && (structured || punctuation.indexOf(c) >= 0);
            decoy.append(stays ? (char) c : next((char) c));
        });
        return decoy.toString();
    }

    /**
     * Overrides that make these calls return other results. A result with punctuation is replaced by a single word, so
     * that a diff shows exactly where it begins and ends, however it is escaped.
     */
    public static CallOverrides varying(CallOverrides overrides, List<RandomCall> calls) {
        return overrides
                .without(calls)
                .with(calls.stream()
                        .filter(call -> call.kind() == RandomCall.Kind.RANDOM
                                && (call.value().length() < UNREPEATABLE || Alignment.hasOddPunctuation(call.value())))
                        .map(call -> call.returning(
                                Alignment.hasOddPunctuation(call.value()) ? word(call.value()) : of(call.value())))
                        .toList());
    }

    private static String word(String value) {
        StringBuilder word = new StringBuilder();
        value.chars().forEach(c -> word.append(next((char) c)));
        return word.toString();
    }

    /** A digit never becomes 0, so numbers stay valid. Hexadecimal stays hexadecimal. */
    private static char next(char c) {
        for (String range : List.of("19", "af", "gz", "AF", "GZ")) {
            if (c >= range.charAt(0) && c <= range.charAt(1)) {
                return c == range.charAt(1) ? range.charAt(0) : (char) (c + 1);
            }
        }
        return c == '0' ? '5' : 'x';
    }
}

package dev.roundtrip.renderer.template;

import java.util.ArrayList;
import java.util.List;

/**
 * One call of a function whose result differs between runs. Its texts are {@link ByteStrings}.
 *
 * @param id names the template file, the call's position, and which execution it was. It is the same in every run of a
 *     chart, also when another template includes the file for a checksum
 * @param inputs the arguments of a salted hash; empty for other calls
 */
public record RandomCall(String id, Kind kind, String value, List<String> inputs) {
    public enum Kind {
        RANDOM,
        SALTED,
        /** Its value is the certificate and its key, each in base64, with a space between them. */
        CERTIFICATE
    }

    public RandomCall {
        inputs = List.copyOf(inputs);
    }

    /** The id without its file. Calls share it if two files include the same named template. */
    public String site() {
        List<String> parts = new ArrayList<>(List.of(id.split(" ", -1)));
        parts.remove(parts.size() - 3);
        return String.join(" ", parts);
    }

    public RandomCall returning(String other) {
        return new RandomCall(id, kind, other, inputs);
    }

    @Override
    public String toString() {
        return id;
    }
}

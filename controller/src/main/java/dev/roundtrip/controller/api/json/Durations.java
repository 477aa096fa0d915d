package dev.roundtrip.controller.api.json;

import dev.roundtrip.renderer.manifest.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Go and Kubernetes write them: {@code 90s}, {@code 1h30m}, {@code 1.5h}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("([0-9]{1,30}(?:\\.[0-9]{1,30})?)(ms|s|m|h)");

    private static final Map<String, Long> MILLIS = Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L);
    private static final BigDecimal LONGEST = BigDecimal.valueOf(Long.MAX_VALUE / 1_000_000);

    private Durations() {}

    /** @throws IllegalArgumentException if the text is not a duration */
    public static Duration parse(String text) {
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(text); part.region(end, text.length()).lookingAt(); end = part.end()) {
            millis = millis.add(
                    new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(MILLIS.getOrDefault(part.group(2), 0L))));
        }
        if (end == 0 || end < text.length() || millis.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    Json.print(Json.string(text)) + " is not a duration. Write it like 30s, 5m or 1h30m");
        }
        return Duration.ofMillis(millis.longValue());
    }

    public static String print(Duration duration) {
        String text = part(duration.toHours(), "h")
                + part(duration.toMinutesPart(), "m")
                + part(duration.toSecondsPart(), "s")
                + part(duration.toMillisPart(), "ms");
        return text.isEmpty() ? "0s" : text;
    }

    private static String part(long count, String unit) {
        return count == 0 ? "" : count + unit;
    }
}

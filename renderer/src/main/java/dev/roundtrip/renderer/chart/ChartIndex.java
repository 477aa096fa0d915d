package dev.roundtrip.renderer.chart;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;

/**
 * The entries for one chart in a repository's {@code index.yaml}.
 *
 * @param releases by version
 * @param etag for conditional requests; may be empty
 */
record ChartIndex(Map<String, Release> releases, String etag) {
    /** @param created the timestamp as text, or empty */
    record Release(String url, String created) {}

    ChartIndex {
        releases = Map.copyOf(releases);
    }

    Release release(String version) {
        return releases.getOrDefault(version, new Release("", ""));
    }

    /** Parses an RFC 3339 time. Returns the epoch for any other text. */
    static Instant time(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException _) {
            return Instant.EPOCH;
        }
    }
}

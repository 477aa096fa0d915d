package dev.roundtrip.renderer.chart;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;

/**
 * What a repository's {@code index.yaml} says of one chart.
 *
 * @param releases by version
 * @param etag what lets the server say that nothing has changed; may be empty
 */
record ChartIndex(Map<String, Release> releases, String etag) {
    /** @param created as it is written, and empty if it is not */
    record Release(String url, String created) {}

    ChartIndex {
        releases = Map.copyOf(releases);
    }

    String url(String version) {
        Release release = releases.get(version);
        return release == null ? "" : release.url();
    }

    Instant created(String version) {
        Release release = releases.get(version);
        return time(release == null ? "" : release.created());
    }

    /** Reads a time in the form of RFC 3339. Anything else is the epoch. */
    static Instant time(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException _) {
            return Instant.EPOCH;
        }
    }
}

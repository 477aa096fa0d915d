package dev.roundtrip.renderer;

import java.util.Map;

/**
 * What a repository's {@code index.yaml} says of one chart.
 *
 * @param urls by version
 * @param etag what lets the server say that nothing has changed; may be empty
 */
record ChartIndex(Map<String, String> urls, String etag) {
    ChartIndex {
        urls = Map.copyOf(urls);
    }
}

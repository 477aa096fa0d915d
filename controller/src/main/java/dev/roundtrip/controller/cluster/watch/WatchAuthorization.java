package dev.roundtrip.controller.cluster.watch;

import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import java.nio.charset.StandardCharsets;

/**
 * The server authorises a watch only when it opens, and goes on sending for minutes after the right was withdrawn. So a
 * service account's right is confirmed again before it is shown an event. For one feed's thread.
 */
final class WatchAuthorization {
    /** Events to take from the connection ahead of time, since one answer covers all that came before the question. */
    private static final int READ_AHEAD = 15;

    private final ApiServer api;
    private final ApiResource resource;
    private final String namespace;
    private long confirmedAt = System.nanoTime();

    WatchAuthorization(ApiServer api, ApiResource resource, String namespace) {
        this.api = api;
        this.resource = resource;
        this.namespace = namespace;
    }

    int readAhead() {
        return api.user().isEmpty() ? 0 : READ_AHEAD;
    }

    /** @throws ApiException unless the identity may still watch, at some time after {@code receivedAt} */
    void confirm(long receivedAt) {
        if (api.user().isEmpty() || confirmedAt - receivedAt > 0) {
            return;
        }
        long askedAt = System.nanoTime();
        if (!AccessReview.isAllowed(api, "watch", resource, namespace, "")) {
            throw ApiException.of(403, "the watch was refused".getBytes(StandardCharsets.UTF_8));
        }
        confirmedAt = askedAt;
    }
}

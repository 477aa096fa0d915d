package dev.roundtrip.controller.cluster.watch;

import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;

/**
 * The API server authorises a watch only when it opens, and keeps sending for minutes after a permission is revoked.
 * This checks a service account's permission again before each event. Only the watch's thread uses it.
 */
final class WatchAuthorization {
    /** How many events to read ahead. One access review covers all events that arrived before it was sent. */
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

    /** @throws ApiException unless the identity was still allowed to watch at some time after {@code receivedAt} */
    void confirm(long receivedAt) {
        if (api.user().isEmpty() || confirmedAt - receivedAt > 0) {
            return;
        }
        long askedAt = System.nanoTime();
        if (!AccessReview.isAllowed(api, "watch", resource, namespace, "")) {
            throw ApiException.of(403, "the watch was refused");
        }
        confirmedAt = askedAt;
    }
}

package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Caches the kinds that the API server serves. They are the same for every identity. */
public final class Discovery {
    private static final String AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

    private final ApiServer api;
    private volatile @Nullable ServedKinds kinds;
    private long readAt;

    public Discovery(ApiServer api) {
        this.api = api;
    }

    public ServedKinds kinds() {
        ServedKinds known = kinds;
        return known == null ? refresh() : known;
    }

    /** Looks in the cache, and refreshes it if that finds nothing. */
    public Optional<ApiResource> find(Function<ServedKinds, Optional<ApiResource>> lookup) {
        return lookup.apply(kinds()).or(() -> lookup.apply(refresh()));
    }

    /** Returns kinds that were read after this call began. Concurrent callers share one read. */
    public ServedKinds refresh() {
        long askedAt = System.nanoTime();
        synchronized (this) {
            ServedKinds known = kinds;
            if (known == null || readAt - askedAt < 0) {
                long startedAt = System.nanoTime();
                boolean partial = api.isUnready();
                known = new ServedKinds(List.of(read("/api"), read("/apis")), partial);
                kinds = known;
                readAt = startedAt;
            }
            return known;
        }
    }

    /** An older API server answers in another format, which would otherwise look like a cluster with no kinds. */
    private JsonNode read(String path) {
        JsonNode document = api.get(path, AGGREGATED);
        if (!Json.text(document, "kind").equals("APIGroupDiscoveryList")) {
            String why = "the server does not offer aggregated discovery: Roundtrip needs Kubernetes 1.30 or later";
            throw ApiException.of(406, why);
        }
        return document;
    }
}

package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The server's kinds, read once and again on request. They are the same for every identity. */
public final class Discovery {
    private static final String AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

    private final ApiServer api;
    private volatile @Nullable Kinds kinds;
    private long readAt;

    public Discovery(ApiServer api) {
        this.api = api;
    }

    public Kinds kinds() {
        Kinds known = kinds;
        return known == null ? refresh() : known;
    }

    /** Looks among the known kinds, and then among those of a new reading. */
    public Optional<Resource> find(Function<Kinds, Optional<Resource>> lookup) {
        return lookup.apply(kinds()).or(() -> lookup.apply(refresh()));
    }

    /** Kinds read after this call began. Callers who wait together share one reading. */
    public Kinds refresh() {
        long askedAt = System.nanoTime();
        synchronized (this) {
            Kinds known = kinds;
            if (known == null || readAt - askedAt < 0) {
                long startedAt = System.nanoTime();
                boolean partial = api.isUnready();
                known = new Kinds(List.of(read("/api"), read("/apis")), partial);
                kinds = known;
                readAt = startedAt;
            }
            return known;
        }
    }

    /** An older server answers in another form, which would read as a cluster with no kinds at all. */
    private JsonNode read(String path) {
        JsonNode document = api.get(path, AGGREGATED);
        if (!Json.text(document, "kind").equals("APIGroupDiscoveryList")) {
            String why = "the server does not offer aggregated discovery: Roundtrip needs Kubernetes 1.30 or later";
            throw ApiException.of(406, why.getBytes(StandardCharsets.UTF_8));
        }
        return document;
    }
}

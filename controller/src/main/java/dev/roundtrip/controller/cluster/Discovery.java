package dev.roundtrip.controller.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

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

    /** Kinds read after this call began. Callers who wait together share one reading. */
    public Kinds refresh() {
        long askedAt = System.nanoTime();
        synchronized (this) {
            Kinds known = kinds;
            if (known == null || readAt - askedAt < 0) {
                long startedAt = System.nanoTime();
                known = new Kinds(List.of(api.get("/api", AGGREGATED), api.get("/apis", AGGREGATED)));
                kinds = known;
                readAt = startedAt;
            }
            return known;
        }
    }
}

package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.health.VolumeClaims;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which StorageClasses bind a claim only once a Pod uses it, for a GitSync that has claims. Thread-safe. */
public final class StorageClasses {
    public static final ApiResource RESOURCE =
            new ApiResource("storage.k8s.io/v1", "StorageClass", "storageclasses", false);

    private final Watches watches;
    private final ApiServer api;
    private final Runnable changed;
    private final Set<String> waiting = ConcurrentHashMap.newKeySet();
    private @Nullable Subscription subscription;
    private boolean closed;
    private volatile boolean loaded;

    /**
     * @param api the controller's own identity, since a tenant's account seldom may read StorageClasses
     * @param changed is run on the watch's thread, and must not block
     */
    StorageClasses(Watches watches, ApiServer api, Runnable changed) {
        this.watches = watches;
        this.api = api;
        this.changed = changed;
    }

    public boolean waitsForPods(String storageClass) {
        return waiting.contains(storageClass);
    }

    /** From a worker, before a claim is judged. While the controller may not list the classes, none counts as waiting. */
    public void watch() {
        Subscription open = loaded ? null : subscribe();
        try {
            if (open != null) {
                open.loadAll();
            }
        } catch (ApiException e) {
            if (!e.isForbidden() && !e.isNotFound()) {
                throw e;
            }
        }
        loaded = true;
    }

    synchronized void close() {
        closed = true;
        if (subscription != null) {
            subscription.close();
            subscription = null;
        }
    }

    private synchronized @Nullable Subscription subscribe() {
        if (subscription == null && !closed) {
            subscription = watches.subscribe(api, RESOURCE, "", this::sighted);
        }
        return subscription;
    }

    private void sighted(ObjectEvent sighting) {
        Manifest live = sighting.live();
        String name = sighting.key().name();
        boolean waits = live != null && VolumeClaims.waitsForPods(live.tree());
        if (waits ? waiting.add(name) : waiting.remove(name)) {
            changed.run();
        }
    }
}

package dev.roundtrip.controller.cluster.watch;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/** One listener's share of a watch: the objects that it has loaded, and no others. */
public final class Subscription implements AutoCloseable {
    /** Empty for all. The feed may cover more. */
    final String namespace;

    final Watches.Listener listener;

    /** The followed objects, each with the newest version that was delivered of it, or the empty string. */
    final Map<ObjectKey, String> versions = new ConcurrentHashMap<>();

    volatile boolean wantsAll;

    private final ListWatch feed;
    private final Consumer<Subscription> onClose;

    Subscription(ListWatch feed, String namespace, Watches.Listener listener, Consumer<Subscription> onClose) {
        this.feed = feed;
        this.namespace = namespace;
        this.listener = listener;
        this.onClose = onClose;
    }

    /** Passes on these objects' changes from now on. */
    public void follow(Collection<ObjectKey> objects) {
        objects.forEach(key -> versions.putIfAbsent(key, ""));
    }

    /**
     * Returns once the listener has had a sighting, present or gone, of each of these followed objects.
     *
     * @throws ApiException if they cannot be listed or watched
     */
    public void load(Collection<ObjectKey> objects) {
        await(feed.load(this, Set.copyOf(objects)));
    }

    /** Like {@link #load}, for every object that there is or will be. */
    public void loadAll() {
        wantsAll = true;
        await(feed.load(this, Set.of()));
    }

    boolean wants(ObjectKey key) {
        return wantsAll ? namespace.isEmpty() || namespace.equals(key.namespace()) : versions.containsKey(key);
    }

    void deliver(ObjectEvent sighting) {
        // Keeping the keys lets the list after an expired watch tell which objects went in between.
        if (wantsAll && sighting.gone()) {
            versions.remove(sighting.key());
        } else if (wantsAll) {
            versions.putIfAbsent(sighting.key(), "");
        }
        versions.computeIfPresent(sighting.key(), (_, known) -> sighting.isAfter(known) ? sighting.version() : known);
        listener.onEvent(sighting);
    }

    void resetVersions() {
        versions.replaceAll((_, _) -> "");
        listener.versionsReset();
    }

    public void forget(ObjectKey key) {
        versions.remove(key);
    }

    public boolean isEmpty() {
        return !wantsAll && versions.isEmpty();
    }

    @Override
    public void close() {
        onClose.accept(this);
    }

    private static void await(CompletableFuture<Boolean> loaded) {
        try {
            loaded.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        }
    }
}

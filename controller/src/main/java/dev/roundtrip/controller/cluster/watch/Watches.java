package dev.roundtrip.controller.cluster.watch;

import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;

/**
 * One watch for each identity, kind and namespace, shared by all who subscribe. No object is cached. A watch takes a
 * connection, so once a kind has many, further namespaces can share one of the whole cluster.
 */
public final class Watches {
    /** Called on the watch's thread, in the server's order; must not block. */
    public interface Listener {
        /** A sighting may repeat or precede one that a load delivered: see {@link ObjectEvent#isAfter}. */
        void onEvent(ObjectEvent sighting);

        /** The watch broke. It is tried again for as long as the subscription is open. */
        default void failed(ApiException cause) {}

        default void recovered() {}

        /** The versions have gone back, as after a restore. A sighting of every object follows, whatever its version. */
        default void versionsReset() {}
    }

    private record Scope(String user, String path) {}

    private static final ThreadFactory THREADS =
            Thread.ofVirtual().name("watch").factory();

    private static final ApiResource EVERYTHING = new ApiResource("*/v1", "*", "*", false);

    /** Below this, the connections cost less than hearing of every object in the cluster. */
    private static final int MOST_NAMESPACES = 32;

    private final Map<Scope, ListWatch> feeds = new HashMap<>();

    /** How many namespaces have a feed of their own, by the scope that would cover them all. */
    private final Map<Scope, Integer> narrow = new HashMap<>();

    private final int mostNamespaces;
    private boolean closed;

    /** Never watches more than is asked for. */
    public Watches() {
        this(Integer.MAX_VALUE);
    }

    /** @param mostNamespaces for one kind, past which an identity that impersonates nobody watches the whole cluster */
    public Watches(int mostNamespaces) {
        this.mostNamespaces = mostNamespaces;
    }

    /** Blocks while the server says whether {@code api} may watch the whole cluster. */
    public static Watches widening(ApiServer api) {
        boolean may =
                Stream.of("list", "watch").allMatch(verb -> AccessReview.isAllowed(api, verb, EVERYTHING, "", ""));
        return may ? new Watches(MOST_NAMESPACES) : new Watches();
    }

    /** Nothing is requested or delivered until the subscription loads something. */
    public synchronized Subscription subscribe(
            ApiServer api, ApiResource resource, String namespace, Listener listener) {
        Scope all = new Scope(api.user(), resource.path(""));
        Scope own = new Scope(api.user(), resource.path(namespace));
        boolean many = api.user().isEmpty() && !feeds.containsKey(own) && narrow.getOrDefault(all, 0) >= mostNamespaces;
        Scope scope = many ? all : own;
        ListWatch feed = feeds.computeIfAbsent(scope, _ -> {
            ListWatch started = new ListWatch(api, resource, many ? "" : namespace);
            if (closed) {
                started.close();
            }
            THREADS.newThread(started::run).start();
            count(scope, all, 1);
            return started;
        });
        Subscription subscription = new Subscription(
                feed, resource.namespaced() ? namespace : "", listener, closed -> leave(scope, all, feed, closed));
        feed.join(subscription);
        return subscription;
    }

    /** With the same limits, and no watch yet. */
    public Watches emptyCopy() {
        return new Watches(mostNamespaces);
    }

    /** Ends every watch at once. Nothing more is delivered, and loads are cancelled. */
    public synchronized void close() {
        closed = true;
        feeds.values().forEach(ListWatch::close);
    }

    private synchronized void leave(Scope scope, Scope all, ListWatch feed, Subscription subscription) {
        if (feed.leave(subscription) && feeds.remove(scope, feed)) {
            count(scope, all, -1);
        }
    }

    private void count(Scope scope, Scope all, int change) {
        if (!scope.equals(all)) {
            narrow.merge(all, change, (before, _) -> before + change == 0 ? null : before + change);
        }
    }
}

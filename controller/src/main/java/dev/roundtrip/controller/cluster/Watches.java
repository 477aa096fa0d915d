package dev.roundtrip.controller.cluster;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadFactory;

/** One watch for each identity, kind and namespace, shared by all who subscribe. No object is cached. */
public final class Watches {
    /** Called on the watch's thread, in the server's order; must not block. */
    public interface Listener {
        /** A sighting may repeat or precede one that a load delivered: see {@link Sighting#isAfter}. */
        void sighted(Sighting sighting);

        /** The watch broke. It is tried again for as long as the subscription is open. */
        default void failed(ApiException cause) {}

        default void recovered() {}
    }

    private record Scope(String user, String path) {}

    private static final ThreadFactory THREADS =
            Thread.ofVirtual().name("watch").factory();

    private final Map<Scope, Feed> feeds = new HashMap<>();

    /** Nothing is requested or delivered until the subscription loads something. */
    public synchronized Subscription subscribe(ApiServer api, Resource resource, String namespace, Listener listener) {
        Scope scope = new Scope(api.user(), resource.path(namespace));
        Feed feed = feeds.computeIfAbsent(scope, _ -> {
            Feed started = new Feed(api, resource, namespace);
            THREADS.newThread(started::run).start();
            return started;
        });
        Subscription subscription = new Subscription(feed, listener, closed -> leave(scope, feed, closed));
        feed.join(subscription);
        return subscription;
    }

    private synchronized void leave(Scope scope, Feed feed, Subscription subscription) {
        if (feed.leave(subscription)) {
            feeds.remove(scope, feed);
        }
    }
}

package dev.roundtrip.controller.cluster;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;

/**
 * The HTTP client that all identities share. Every request travels on one HTTP/2 connection, which the JDK never pings:
 * if a load balancer dropped it without a word, requests would time out until TCP gave up, a quarter of an hour later.
 */
final class Connections implements AutoCloseable {
    private final Config config;
    private final Login login;
    private volatile HttpClient client;
    private volatile long heardAt = System.nanoTime();

    Connections(Config config) {
        ProxyChoice.settle(config, System.getenv());
        this.login = Login.complete(config);
        this.config = config;
        this.client = open(config);
    }

    Login login() {
        return login;
    }

    HttpClient client() {
        return client;
    }

    void answered() {
        heardAt = System.nanoTime();
    }

    /** Starts afresh if nothing else was answered meanwhile. The old client stays open for the watches that it holds. */
    synchronized void timedOut(long sentAt) {
        if (heardAt - sentAt < 0) {
            client = open(config);
            heardAt = System.nanoTime();
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private static HttpClient open(Config config) {
        return new LightHttp(config).newBuilder(config).build();
    }
}

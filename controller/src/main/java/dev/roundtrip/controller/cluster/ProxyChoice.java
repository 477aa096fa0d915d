package dev.roundtrip.controller.cluster;

import dev.roundtrip.git.Proxies;
import io.fabric8.kubernetes.client.Config;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses the proxy to the API server as kubectl does. fabric8 refuses a NO_PROXY with a space or a star in it. */
final class ProxyChoice {
    private ProxyChoice() {}

    /** A kubeconfig's {@code proxy-url} always holds. One from a variable spares loopback and what NO_PROXY lists. */
    static void settle(Config config, Map<String, String> environment) {
        String proxy = of(config);
        config.setNoProxy(new String[0]);
        if (proxy == null || !environment.containsValue(proxy)) {
            return;
        }
        URI server = URI.create(config.getMasterUrl());
        String host = String.valueOf(server.getHost());
        if (host.matches("localhost|127(\\.\\d+){3}|\\[::1]")
                || new Proxies(environment).isExempt(server.getScheme(), host, server.getPort())) {
            config.setHttpProxy(null);
            config.setHttpsProxy(null);
        }
    }

    static @Nullable String of(Config config) {
        return config.getMasterUrl().startsWith("http:") ? config.getHttpProxy() : config.getHttpsProxy();
    }
}

package dev.roundtrip.controller.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.net.Proxies;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The proxy on the way to an API server. */
public record ProxyUrl(URI url) {
    private static final Map<String, Integer> PORTS = Map.of("http", 80, "https", 443, "socks5", 1080, "socks5h", 1080);

    /** A kubeconfig's {@code proxy-url} always holds. One from a variable spares loopback and what NO_PROXY lists. */
    static Optional<ProxyUrl> choose(KubeconfigEntry cluster, URI server, ProcessEnvironment machine) {
        String configured = cluster.text("proxy-url");
        if (!configured.isEmpty()) {
            return Optional.of(parse(configured, cluster.title() + ": its proxy-url"));
        }
        String name = server.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
        String value = machine.variable(name).isBlank()
                ? machine.variable(name.toLowerCase(Locale.ROOT)).strip()
                : machine.variable(name).strip();
        if (value.isEmpty()
                || server.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")
                || new Proxies(machine.environment())
                        .isExempt(server.getScheme(), server.getHost(), server.getPort())) {
            return Optional.empty();
        }
        return Optional.of(parse(value.contains("://") ? value : "http://" + value, name));
    }

    private static ProxyUrl parse(String text, String origin) {
        // Go takes the last @ for the end of the login, so a password may hold others.
        int at = Math.max(0, text.lastIndexOf('@'));
        try {
            ProxyUrl proxy = new ProxyUrl(new URI(text.substring(0, at).replace("@", "%40") + text.substring(at)));
            if (proxy.url.getHost() != null && PORTS.containsKey(proxy.scheme()) && proxy.port() <= 0xffff) {
                return proxy;
            }
        } catch (URISyntaxException _) {
            // Its message would quote the password.
        }
        throw new KubeconfigException(origin + " is not the URL of an http, https or socks5 proxy. Write it like"
                + " http://user:password@proxy.example:3128, with %25 for a percent sign");
    }

    public String scheme() {
        return String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
    }

    public String host() {
        return url.getHost();
    }

    public int port() {
        return url.getPort() < 0 ? PORTS.getOrDefault(scheme(), 0) : url.getPort();
    }

    /** Empty if the proxy needs no login. */
    public String user() {
        return login(0);
    }

    public String password() {
        return login(1);
    }

    /** The value of the header Proxy-Authorization. */
    public Optional<String> authorization() {
        return Optional.ofNullable(url.getRawUserInfo())
                .map(_ -> "Basic " + Base64.getEncoder().encodeToString((user() + ":" + password()).getBytes(UTF_8)));
    }

    private String login(int part) {
        String[] parts = url.getRawUserInfo() == null
                ? new String[0]
                : url.getRawUserInfo().split(":", 2);
        return part < parts.length ? URLDecoder.decode(parts[part].replace("+", "%2B"), UTF_8) : "";
    }

    /** Without the login. */
    @Override
    public String toString() {
        return host() + ":" + port();
    }
}

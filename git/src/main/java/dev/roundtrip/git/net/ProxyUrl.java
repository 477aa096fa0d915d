package dev.roundtrip.git.net;

import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * An http, https or socks5 proxy.
 *
 * @param url as it was configured, with the login
 * @param user empty if the proxy needs no login
 */
public record ProxyUrl(String url, String scheme, String host, int port, String user, String password) {
    /** The end of a message about a malformed proxy URL. */
    public static final String ADVICE =
            "Write it like http://user:password@proxy.example:3128, with %25 for a percent sign";

    private static final Map<String, Integer> PORTS = Map.of("http", 80, "https", 443, "socks5", 1080, "socks5h", 1080);

    /** Empty if it is malformed. As in Go, the login ends at the last {@code @}, so a password may contain others. */
    public static Optional<ProxyUrl> parse(String url) {
        String[] parts = url.split("://", 2);
        String scheme = parts[0].toLowerCase(Locale.ROOT);
        Integer defaultPort = PORTS.get(scheme);
        if (parts.length < 2 || defaultPort == null) {
            return Optional.empty();
        }
        int at = parts[1].lastIndexOf('@');
        String[] login = parts[1].substring(0, Math.max(0, at)).split(":", 2);
        try {
            String user = Urls.decode(login[0]);
            String password = login.length > 1 ? Urls.decode(login[1]) : "";
            URI server = Urls.parse("//" + parts[1].substring(at + 1)).orElseThrow(IllegalArgumentException::new);
            int port = server.getPort() > 0 ? server.getPort() : defaultPort;
            return Optional.of(new ProxyUrl(url, scheme, server.getHost(), port, user, password));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** The value of the Proxy-Authorization header. */
    public Optional<String> authorization() {
        return user.isEmpty() && password.isEmpty() ? Optional.empty() : Optional.of(Urls.basicAuth(user, password));
    }

    /** Leaves the login out. */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}

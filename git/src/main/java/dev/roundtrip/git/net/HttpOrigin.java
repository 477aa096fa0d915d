package dev.roundtrip.git.net;

import java.net.URI;
import java.net.URL;
import java.util.Locale;
import java.util.Objects;

/**
 * The scheme, host and port of an HTTP server.
 *
 * @param port -1 is replaced by the scheme's default port
 */
public record HttpOrigin(String scheme, String host, int port) {
    public HttpOrigin {
        scheme = scheme.toLowerCase(Locale.ROOT);
        host = host.toLowerCase(Locale.ROOT);
        port = port > 0 ? port : scheme.equals("https") ? 443 : 80;
    }

    public static HttpOrigin of(URI url) {
        return new HttpOrigin(url.getScheme(), Objects.requireNonNullElse(url.getHost(), ""), url.getPort());
    }

    public static HttpOrigin of(URL url) {
        return new HttpOrigin(url.getProtocol(), url.getHost(), url.getPort());
    }

    /**
     * Whether this server's credentials may be sent to {@code other}. It must be the same origin, or the same host after
     * a step from HTTP to HTTPS on the default ports.
     */
    public boolean sharesCredentialsWith(HttpOrigin other) {
        return equals(other) || (port == 80 && other.equals(new HttpOrigin("https", host, 443)));
    }
}

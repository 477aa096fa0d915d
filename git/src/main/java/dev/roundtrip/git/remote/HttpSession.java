package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.WebClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.zip.GZIPInputStream;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.HttpConnectionFactory;
import org.eclipse.jgit.transport.http.JDKHttpConnection;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP requests of one Git operation. It logs in here, request by request, because JGit would send its own
 * credentials and headers on to wherever a redirect leads.
 */
public final class HttpSession implements HttpConnectionFactory, GitSession {
    /** An answer that is not Git's protocol. */
    public static final class Rejection extends IOException {
        public final int status;
        /** The server's explanation, if it gave one in plain text. */
        final String words;
        /** The other host that answered after a redirect, or the empty string. */
        final String elsewhere;

        Rejection(int status, String words, String elsewhere) {
            super("HTTP " + status);
            this.status = status;
            this.words = words;
            this.elsewhere = elsewhere;
        }
    }

    private final RemoteAddress address;
    private final WebClient connections;
    private final Credentials credentials;
    private final ResponseLimiter meter;
    private final RetryAfter pause;
    private boolean posted;

    HttpSession(
            RemoteAddress address,
            WebClient connections,
            Credentials credentials,
            ResponseLimiter meter,
            RetryAfter pause) {
        this.address = address;
        this.connections = connections;
        this.credentials = credentials;
        this.meter = meter;
        this.pause = pause;
    }

    @Override
    public void attach(Transport transport) {
        ((TransportHttp) transport).setHttpConnectionFactory(this);
    }

    @Override
    public HttpConnection create(URL url) throws IOException {
        return create(url, null);
    }

    @Override
    public HttpConnection create(URL url, @Nullable Proxy proxy) throws IOException {
        HttpURLConnection request = connections.open(url);
        boolean home = isHome(url);
        if (home) {
            credentials.authorization().ifPresent(value -> request.setRequestProperty("Authorization", value));
        }
        return new JDKHttpConnection(opening(request), Proxy.NO_PROXY) {
            @Override
            public int getResponseCode() throws IOException {
                posted |= request.getRequestMethod().equals("POST");
                int status = request.getResponseCode();
                String type = String.valueOf(request.getContentType());
                if (status / 100 == 3 || (status == 200 && type.startsWith("application/x-git-"))) {
                    return status;
                }
                pause.heed(request);
                throw new Rejection(
                        status,
                        type.startsWith("text/plain") ? credentials.mask(words(request)) : "",
                        home ? "" : url.getAuthority());
            }

            // Unzipped here and not by JGit, so that the meter sees its true size.
            @Override
            public InputStream getInputStream() throws IOException {
                InputStream body = request.getInputStream();
                boolean zipped = String.valueOf(request.getContentEncoding()).endsWith("gzip");
                return meter.counting(zipped ? new GZIPInputStream(body) : body);
            }

            @Override
            public @Nullable String getHeaderField(String name) {
                return name.equalsIgnoreCase("Content-Encoding") ? null : request.getHeaderField(name);
            }
        };
    }

    /** Only in protocol version 2 does listing refs take a POST. */
    @Override
    public boolean usedVersion2() {
        return posted;
    }

    /** The same scheme, host and port, or the step from plain HTTP to HTTPS on the default ports. */
    private boolean isHome(URL url) {
        URIish home = address.uri();
        int homePort = home.getPort() > 0 ? home.getPort() : home.getScheme().equals("https") ? 443 : 80;
        int port = url.getPort() > 0 ? url.getPort() : url.getDefaultPort();
        boolean same = url.getProtocol().equals(home.getScheme()) && port == homePort;
        boolean upgrade = url.getProtocol().equals("https") && homePort == 80 && port == 443;
        return url.getHost().equalsIgnoreCase(home.getHost()) && (same || upgrade);
    }

    private static String words(HttpURLConnection request) throws IOException {
        try (InputStream body = request.getErrorStream()) {
            return body == null ? "" : new String(body.readNBytes(8192), UTF_8);
        }
    }

    /**
     * JGit's wrapper takes only a URL, and its way to set trust makes a TLS context per request, which defeats
     * keep-alive. This URL opens a connection that is already set up.
     */
    private static URL opening(HttpURLConnection request) throws IOException {
        return URL.of(URI.create("http://prepared"), new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL ignored, Proxy direct) {
                return request;
            }

            @Override
            protected URLConnection openConnection(URL ignored) {
                return request;
            }
        });
    }
}

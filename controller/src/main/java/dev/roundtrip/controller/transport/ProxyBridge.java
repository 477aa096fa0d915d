package dev.roundtrip.controller.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.controller.kubeconfig.Endpoint;
import dev.roundtrip.git.net.ProxyUrl;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.UUID;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Lets the JDK's HTTP client, which supports only plain HTTP proxies, use an https or socks5 proxy. The bridge is a
 * plain proxy on loopback. A client must send the {@link #login}, so other local users gain nothing from it.
 */
final class ProxyBridge implements AutoCloseable {
    private static final int MAX_HEAD = 1 << 16;
    private static final String LOGIN_HEADER = "Proxy-Authorization:";

    private static final int HANDSHAKE_MILLIS = 30_000;

    private final String randomLogin = "Bearer " + UUID.randomUUID();
    private final ProxyUrl proxy;
    private final Endpoint endpoint;
    private final ServerSocket listener;
    private volatile @Nullable IOException failure;

    /** Starts listening at once. */
    ProxyBridge(ProxyUrl proxy, Endpoint endpoint) {
        this.proxy = proxy;
        this.endpoint = endpoint;
        try {
            this.listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.startVirtualThread(this::accept);
    }

    /**
     * For an https proxy, this is the proxy's own login, which the bridge passes on. For SOCKS it is random, because
     * over plain HTTP the header goes on to the server.
     */
    Optional<String> login() {
        return proxy.scheme().equals("https") ? proxy.authorization() : Optional.of(randomLogin);
    }

    InetSocketAddress address() {
        return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
    }

    /** Why the latest connection to the proxy failed, if it did. */
    @Nullable
    IOException failure() {
        return failure;
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> serve(client));
            } catch (IOException e) {
                failure = e;
            }
        }
    }

    private void serve(Socket client) {
        try (client;
                Socket socket = new Socket()) {
            client.setTcpNoDelay(true);
            String head = head(client.getInputStream());
            if (!login().map(login -> hasLogin(head, login)).orElse(true)) {
                return;
            }
            Socket upstream = connect(socket);
            if (head.startsWith("CONNECT ") && !proxy.scheme().equals("https")) {
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
            } else {
                upstream.getOutputStream().write(head.getBytes(ISO_8859_1));
            }
            Thread.startVirtualThread(() -> copy(client, upstream));
            copy(upstream, client);
        } catch (IOException _) {
            // The client sees the connection close, and gets the cause from failure().
        }
    }

    private Socket connect(Socket socket) throws IOException {
        try {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(proxy.host(), proxy.port()), HANDSHAKE_MILLIS);
            socket.setSoTimeout(HANDSHAKE_MILLIS);
            Socket upstream = socket;
            if (proxy.scheme().equals("https")) {
                upstream = secured(socket);
            } else {
                Socks.connect(socket, proxy, endpoint.address());
            }
            // No timeout from here on, because a watch can be idle for a long time.
            upstream.setSoTimeout(0);
            failure = null;
            return upstream;
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Like kubectl, verify the proxy by the cluster's own TLS settings. */
    private Socket secured(Socket socket) throws IOException {
        String name = endpoint.serverName().isEmpty() ? proxy.host() : endpoint.serverName();
        SSLSocket secured = (SSLSocket) Tls.context(endpoint, Optional.empty())
                .getSocketFactory()
                .createSocket(socket, name, proxy.port(), true);
        SSLParameters parameters = secured.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secured.setSSLParameters(parameters);
        secured.startHandshake();
        return secured;
    }

    private static boolean hasLogin(String head, String login) {
        return head.lines()
                .filter(line -> line.regionMatches(true, 0, LOGIN_HEADER, 0, LOGIN_HEADER.length()))
                .map(line -> line.substring(LOGIN_HEADER.length()).strip())
                .anyMatch(given -> MessageDigest.isEqual(given.getBytes(ISO_8859_1), login.getBytes(ISO_8859_1)));
    }

    private static String head(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0 || head.length() > MAX_HEAD) {
                throw new IOException("no request came");
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException _) {
            // Either side hung up.
        }
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

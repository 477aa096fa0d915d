package dev.roundtrip.e2e.gitserver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP proxy that requires a login and connects every host name to loopback. git.example is reachable only through it. */
public final class ProxyServer implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final String authorization;
    private volatile int httpsPort = -1;

    /** @param login as in {@code user:password} */
    public ProxyServer(String login) throws IOException {
        authorization = "Proxy-Authorization: Basic " + Base64.getEncoder().encodeToString(login.getBytes(ISO_8859_1));
        Thread.startVirtualThread(this::accept);
    }

    public String host() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Forwards tunnels for port 443, which a test cannot listen on, to this port. Until this is called, they get a 502. */
    public void serveHttpsFrom(int port) {
        httpsPort = port;
    }

    /** The first line of each request so far, admitted or not. */
    public List<String> requests() {
        return List.copyOf(requests);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> serve(client));
            }
        } catch (IOException _) {
            // Closed.
        }
    }

    private void serve(Socket client) {
        try (client) {
            String head = head(client.getInputStream());
            requests.add(head.lines().findFirst().orElseThrow());
            if (head.lines().noneMatch(authorization::equalsIgnoreCase)) {
                write(client, """
                        HTTP/1.1 407 Login
                        Proxy-Authenticate: Basic realm="proxy"
                        Connection: close
                        Content-Length: 0

                        """.replace("\n", "\r\n"));
                return;
            }
            boolean tunnel = head.startsWith("CONNECT ");
            URI target = URI.create((tunnel ? "//" : "") + head.split(" ", 3)[1]);
            int port = target.getPort() == 443 ? httpsPort : target.getPort();
            if (port < 0) {
                write(client, "HTTP/1.1 502 No route\r\nConnection: close\r\n\r\n");
                return;
            }
            try (Socket server = new Socket(LOOPBACK, port)) {
                write(tunnel ? client : server, tunnel ? "HTTP/1.1 200 OK\r\n\r\n" : head);
                Thread.startVirtualThread(() -> relay(client, server));
                relay(server, client);
            }
        } catch (IOException _) {
            // Either side hung up.
        }
    }

    private static String head(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("The request ended early");
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    private static void relay(Socket from, Socket to) {
        try {
            from.getInputStream().transferTo(to.getOutputStream());
            to.shutdownOutput();
        } catch (IOException _) {
            // Either side hung up.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}

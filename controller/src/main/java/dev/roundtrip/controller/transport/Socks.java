package dev.roundtrip.controller.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.net.HttpOrigin;
import dev.roundtrip.git.net.ProxyUrl;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;

/**
 * A SOCKS 5 client (RFC 1928 and 1929). The JDK's own can take a login only from the process-wide Authenticator. As
 * with kubectl, the proxy resolves the server's name.
 */
final class Socks {
    private static final int NO_LOGIN = 0;
    private static final int PASSWORD = 2;

    private final DataInputStream in;
    private final DataOutputStream out;

    private Socks(Socket socket) throws IOException {
        this.in = new DataInputStream(socket.getInputStream());
        this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    /** Does the handshake, after which the socket leads to the server. */
    static void connect(Socket socket, ProxyUrl proxy, URI server) throws IOException {
        Socks socks = new Socks(socket);
        socks.logIn(proxy);
        socks.requestConnect(server);
    }

    private void logIn(ProxyUrl proxy) throws IOException {
        out.write(proxy.user().isEmpty() ? new byte[] {5, 1, NO_LOGIN} : new byte[] {5, 2, NO_LOGIN, PASSWORD});
        int method = readCode();
        if (method == PASSWORD) {
            out.write(1);
            write(proxy.user());
            write(proxy.password());
        }
        if (method == PASSWORD ? readCode() != 0 : method != NO_LOGIN) {
            throw new IOException("the proxy refused the login, or does not speak SOCKS 5");
        }
    }

    private void requestConnect(URI server) throws IOException {
        out.write(new byte[] {5, 1, 0});
        try {
            byte[] address = InetAddress.ofLiteral(server.getHost()).getAddress();
            out.write(address.length == 4 ? 1 : 4);
            out.write(address);
        } catch (IllegalArgumentException _) {
            out.write(3);
            write(server.getHost());
        }
        out.writeShort(HttpOrigin.of(server).port());
        int reply = readCode();
        if (reply != 0) {
            throw new IOException("the proxy did not connect to the server (SOCKS reply " + reply + ")");
        }
        int type = in.readUnsignedShort() & 0xff;
        in.readFully(new byte[(type == 1 ? 4 : type == 4 ? 16 : in.readUnsignedByte()) + 2]);
    }

    /** Sends what was written, and returns the code that follows the version in the proxy's reply. */
    private int readCode() throws IOException {
        out.flush();
        return in.readUnsignedShort() & 0xff;
    }

    private void write(String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length > 0xff) {
            throw new IOException("SOCKS takes no name or password of over 255 bytes");
        }
        out.write(bytes.length);
        out.write(bytes);
    }
}

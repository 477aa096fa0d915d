package dev.roundtrip.e2e.harness.faults;

import static dev.roundtrip.e2e.harness.Eventually.eventually;

import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.awaitility.core.ThrowingRunnable;

/** A TCP proxy in front of the API server, which drops responses and resets connections as a load balancer may. */
public final class ResettingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.ofLiteral("127.0.0.1"));
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final URI server;
    private volatile boolean dropping;

    public ResettingProxy(Environment env) throws IOException {
        server = env.cluster().server();
        env.onCleanup(this::close);
        Thread.startVirtualThread(this::accept);
    }

    /** A copy of a kubeconfig that leads through this proxy. */
    public Path kubeconfig(Path original, Path folder) throws IOException {
        return Folders.write(
                folder.resolve("kubeconfig"),
                Files.readString(original).replace(":" + server.getPort(), ":" + listener.getLocalPort()));
    }

    /** Runs {@code request}, drops all that the server sends until {@code carriedOut} passes, and then resets. */
    public <T> CompletableFuture<T> loseAnswer(Supplier<T> request, ThrowingRunnable carriedOut) {
        dropping = true;
        CompletableFuture<T> result = CompletableFuture.supplyAsync(request, Thread::startVirtualThread);
        eventually(carriedOut);
        List<Socket> old = List.copyOf(sockets);
        // Stop dropping responses before the resets, because the client reconnects at once.
        old.forEach(sockets::remove);
        dropping = false;
        old.forEach(ResettingProxy::reset);
        return result;
    }

    public void resetAll() {
        for (Socket socket : List.copyOf(sockets)) {
            sockets.remove(socket);
            reset(socket);
        }
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        resetAll();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket upstream = new Socket(server.getHost(), server.getPort());
                for (Socket socket : List.of(client, upstream)) {
                    socket.setTcpNoDelay(true);
                    socket.setSoLinger(true, 0);
                    sockets.add(socket);
                }
                Thread.startVirtualThread(() -> copy(client, upstream, false));
                Thread.startVirtualThread(() -> copy(upstream, client, true));
            }
        } catch (IOException _) {
            // The story has ended.
        }
    }

    private void copy(Socket from, Socket to, boolean answers) {
        byte[] buffer = new byte[16384];
        try (from;
                to) {
            boolean lost = false;
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                lost |= answers && dropping;
                if (!lost) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException _) {
            // One side has been reset, and closing passes that on.
        }
    }

    private static void reset(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.roundtrip.e2e.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Loopback ports for programs that must be told their port. */
public final class Ports {
    // Below the ephemeral range, where an outgoing connection could take the port before its server starts.
    private static final AtomicInteger NEXT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(15_000, 29_000));

    private Ports() {}

    public static int free() {
        for (int attempt = 1; ; attempt++) {
            try (var socket = new ServerSocket(NEXT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                if (attempt == 100) {
                    throw new UncheckedIOException("No loopback port is free", e);
                }
            }
        }
    }
}

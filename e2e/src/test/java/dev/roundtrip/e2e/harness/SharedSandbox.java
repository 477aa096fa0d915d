package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.gitserver.GitServer;
import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** The sandbox that stories share. Its logs and repositories stay under {@code e2e/target} after a run. */
final class SharedSandbox implements AutoCloseable {
    static final String LOCK = "sandbox";

    private final Path folder = Path.of("target", System.getProperty("roundtrip.sandbox", "sandbox"))
            .toAbsolutePath();
    private final AtomicInteger numbers = new AtomicInteger();
    private final Sandbox sandbox;
    private GitServer tlsGitServer;

    SharedSandbox() {
        Folders.delete(folder);
        sandbox = Sandbox.start(folder);
    }

    Sandbox sandbox() {
        return sandbox;
    }

    synchronized GitServer tlsGitServer() throws IOException {
        if (tlsGitServer == null) {
            tlsGitServer = PrivateAuthority.gitServer(folder.resolve("git-tls"));
        }
        return tlsGitServer;
    }

    int nextNumber() {
        return numbers.incrementAndGet();
    }

    Path newFolder(String name) {
        try {
            return Files.createDirectories(folder.resolve("work").resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        sandbox.close();
        if (tlsGitServer != null) {
            tlsGitServer.close();
        }
    }
}

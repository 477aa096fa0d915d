package dev.roundtrip.e2e.process;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The built distribution's {@code roundtrip run}, as a user would start it. */
public final class ControllerProcess implements AutoCloseable {
    private final HttpClient http = HttpClient.newHttpClient();
    private final int port = Ports.free();
    private final Path kubeconfig;
    private final Path folder;
    private final String[] flags;
    private volatile Daemon daemon;

    private ControllerProcess(Path kubeconfig, Path folder, String[] flags) {
        this.flags = flags;
        this.kubeconfig = kubeconfig;
        this.folder = folder;
        this.daemon = launch(List.of());
    }

    /** The launcher of the distribution that the system property {@code roundtrip.home} names. */
    public static Path launcher() {
        return Path.of(System.getProperty("roundtrip.home"), "bin", "roundtrip");
    }

    /** Starts the controller with its log and data in {@code folder}, and waits until it is ready. */
    public static ControllerProcess start(Path kubeconfig, Path folder, String... flags) {
        var controller = new ControllerProcess(kubeconfig, folder, flags);
        controller.daemon.awaitReady(controller::isReady);
        return controller;
    }

    /** Kills the controller, runs {@code meanwhile}, and starts it again with an empty data folder. */
    public void restart(Runnable meanwhile) {
        restartKeepingData(() -> {
            Folders.delete(dataFolder());
            meanwhile.run();
        });
    }

    /** Kills the controller, runs {@code meanwhile}, and starts it again. */
    public void restartKeepingData(Runnable meanwhile) {
        restartUnder(List.of(), meanwhile);
    }

    /** The same, with the new process started by {@code wrapper}, which must exec it. */
    public void restartUnder(List<String> wrapper, Runnable meanwhile) {
        daemon.close();
        try {
            meanwhile.run();
        } finally {
            daemon = launch(wrapper);
            daemon.awaitReady(this::isReady);
        }
    }

    public void restart() {
        restart(() -> {});
    }

    public URI url(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    public Path dataFolder() {
        return folder.resolve("data");
    }

    public long pid() {
        return daemon.pid();
    }

    public boolean isAlive() {
        return daemon.isAlive();
    }

    /** All that it has printed, across restarts. */
    public String log() {
        return daemon.log();
    }

    @Override
    public void close() {
        daemon.close();
        http.shutdownNow();
    }

    private Daemon launch(List<String> wrapper) {
        return Daemon.start(
                Command.of(wrapper.toArray(String[]::new))
                        .with(launcher().toString(), "run")
                        .with("--kubeconfig", kubeconfig.toString())
                        .with("--listen", "127.0.0.1:" + port)
                        .with("--data-dir", dataFolder().toString())
                        .with("--push-interval", "200ms")
                        .with("--manual-manager", "console-*")
                        .with(flags)
                        // The distribution must bring every program that it runs.
                        .env("PATH", "")
                        .env("JAVA_HOME", ""),
                folder.resolve("controller.log"));
    }

    private boolean isReady() {
        var request = HttpRequest.newBuilder(url("/readyz")).timeout(Duration.ofSeconds(10));
        try {
            return http.send(request.build(), HttpResponse.BodyHandlers.discarding())
                            .statusCode()
                    == 200;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}

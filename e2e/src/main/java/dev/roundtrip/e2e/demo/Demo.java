package dev.roundtrip.e2e.demo;

import dev.roundtrip.e2e.process.Daemon;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.Console;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Gives the tour in a temporary sandbox, which is gone when this process is. */
public final class Demo {
    private Demo() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean once = List.of(arguments).equals(List.of("--once"));
        if (!once && arguments.length > 0) {
            System.err.println("usage: deploy/demo [--once]");
            System.exit(2);
        }
        Path folder = Folders.temporary("roundtrip-demo-");
        boolean terminal = Optional.ofNullable(System.console())
                .filter(Console::isTerminal)
                .isPresent();
        var screen = new Screen(System.out, terminal && System.getenv("NO_COLOR") == null);
        screen.note("Starting etcd, a Kubernetes API server and controller manager, a Git server and Roundtrip...");
        try (Sandbox sandbox = Sandbox.start(folder);
                var tour = new Tour(sandbox, folder.resolve("shop"), screen)) {
            tour.give();
            if (!once) {
                tour.invite();
                Thread.currentThread().join();
            }
        } catch (IllegalStateException | UncheckedIOException e) {
            // Ctrl-C reaches the servers too, and that they have gone is then no news.
            if (!Daemon.closing()) {
                System.err.println("\nThe demo failed: " + e.getMessage());
            }
            System.exit(1);
        }
    }
}

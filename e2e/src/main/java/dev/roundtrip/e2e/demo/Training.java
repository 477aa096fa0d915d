package dev.roundtrip.e2e.demo;

import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes the distribution's ahead-of-time cache. The JVM notes what the controller loads and links during the demo's tour, and
 * later starts find that ready.
 */
public final class Training {
    private Training() {}

    public static void main(String[] arguments) throws IOException {
        Path cache = ControllerProcess.launcher().resolveSibling("../lib/roundtrip.aot");
        Path folder = Folders.temporary("roundtrip-training-");
        Path made = folder.resolve("roundtrip.aot");
        Files.deleteIfExists(cache);
        var silence =
                new Screen(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8), false);
        try (Sandbox sandbox = Sandbox.start(folder);
                var tour = new Tour(sandbox, folder.resolve("shop"), silence)) {
            ControllerProcess controller = sandbox.controller();
            controller.restartUnder(List.of("env", "ROUNDTRIP_JAVA_OPTS=-XX:AOTCacheOutput=" + made), () -> {});
            tour.give();
            ProcessHandle process = controller.process();
            process.destroy();
            process.onExit().join();
            if (!Files.exists(made)) {
                throw new IllegalStateException("The JVM made no cache:\n" + controller.log());
            }
        }
        Files.write(cache, Files.readAllBytes(made));
    }
}

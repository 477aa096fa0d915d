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
 * Makes the distribution's ahead-of-time caches. The JVM notes what is loaded during the demo's tour, and later starts
 * find that ready. It loads all of a cache at once, so the short commands have a smaller one than the controller.
 */
public final class Training {
    private static final String CONTROLLER = "roundtrip.aot";
    private static final String COMMANDS = "commands.aot";
    private static final String OPTIONS = "ROUNDTRIP_JAVA_OPTS";

    private Training() {}

    public static void main(String[] arguments) throws IOException {
        Path lib = ControllerProcess.launcher().resolveSibling("../lib");
        Path folder = Folders.temporary("roundtrip-training-");
        Files.deleteIfExists(lib.resolve(CONTROLLER));
        Files.deleteIfExists(lib.resolve(COMMANDS));
        Jars.makeCacheable(lib);
        var silence =
                new Screen(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8), false);
        try (Sandbox sandbox = Sandbox.start(folder);
                var tour = new Tour(sandbox, folder.resolve("shop"), silence)) {
            ControllerProcess controller = sandbox.controller();
            controller.restartUnder(List.of("env", OPTIONS + "=" + into(folder, CONTROLLER)), () -> {});
            tour.give();
            ProcessHandle process = controller.process();
            process.destroy();
            // A command has ended before it would gain by compiling what was hot in training.
            sandbox.roundtrip()
                    .env(OPTIONS, "-XX:-AOTRecordTraining " + into(folder, COMMANDS))
                    .run("status", "shop");
            process.onExit().join();
            if (!Files.exists(folder.resolve(CONTROLLER))) {
                throw new IllegalStateException("The JVM made no cache:\n" + controller.log());
            }
        }
        for (String cache : List.of(COMMANDS, CONTROLLER)) {
            Files.write(lib.resolve(cache), Files.readAllBytes(folder.resolve(cache)));
        }
    }

    private static String into(Path folder, String cache) {
        return "-XX:AOTCacheOutput=" + folder.resolve(cache);
    }
}

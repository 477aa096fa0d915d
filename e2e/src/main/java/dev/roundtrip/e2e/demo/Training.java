package dev.roundtrip.e2e.demo;

import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes the distribution's ahead-of-time cache. The JVM notes what the controller loads during the demo's tour, and
 * later starts find that ready.
 */
public final class Training {
    private Training() {}

    public static void main(String[] arguments) throws IOException {
        Path lib = ControllerProcess.launcher().resolveSibling("../lib");
        Path cache = lib.resolve("roundtrip.aot");
        Path folder = Folders.temporary("roundtrip-training-");
        Path made = folder.resolve("roundtrip.aot");
        Files.deleteIfExists(cache);
        removeSignatures(lib);
        var silence =
                new Screen(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8), false);
        try (Sandbox sandbox = Sandbox.start(folder);
                var tour = new Tour(sandbox, folder.resolve("shop"), silence)) {
            ControllerProcess controller = sandbox.controller();
            // Linked in advance, all classes would load for every command, and picocli's, which are old, not be cached.
            String options = "-XX:-AOTClassLinking -XX:AOTCacheOutput=" + made;
            controller.restartUnder(List.of("env", "ROUNDTRIP_JAVA_OPTS=" + options), () -> {});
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

    /** The JVM caches no class of a signed jar, as JGit's is. Nothing relies on those signatures. */
    private static void removeSignatures(Path lib) throws IOException {
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(lib, "*.jar")) {
            for (Path jar : jars) {
                try (FileSystem content = FileSystems.newFileSystem(jar);
                        var signatures = Files.newDirectoryStream(content.getPath("META-INF"), "*.{SF,RSA,DSA,EC}")) {
                    for (Path signature : signatures) {
                        Files.delete(signature);
                    }
                }
            }
        }
    }
}

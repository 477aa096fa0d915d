package dev.roundtrip.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistributionIT {
    @Test
    void itRunsThroughLinksFromAnyFolderWithNoEnvironment(@TempDir Path folder) throws IOException {
        Path links = Files.createDirectory(folder.resolve("my links"));
        Files.createSymbolicLink(links.resolve("first"), ControllerProcess.launcher());
        Files.createSymbolicLink(links.resolve("roundtrip"), Path.of("first"));
        Folders.write(
                folder.resolve("app/kustomization.yaml"),
                "configMapGenerator: [{name: theme, files: [colour=café.txt]}]\n");
        Folders.write(folder.resolve("app/café.txt"), "brown");

        String rendered = Command.of("env", "-i", "PATH=", "my links/roundtrip")
                .in(folder)
                .run("render", "app");

        assertThat(rendered).contains("name: theme-", "colour: brown");
        // JUnit warns of a link that leads out of its folder.
        Files.delete(links.resolve("roundtrip"));
        Files.delete(links.resolve("first"));
    }

    @Test
    void theHeapFollowsTheMemoryLimitAndTheUsersOptionsWin() {
        assertThat(maxHeap("-XX:MaxRAM=8g")).isGreaterThan(4L << 30);
        assertThat(maxHeap("-XX:MaxRAM=512m")).isBetween(256L << 20, 400L << 20);
        assertThat(maxHeap("-XX:MaxRAM=8g -XX:MaxRAMPercentage=25")).isEqualTo(2L << 30);
    }

    private static long maxHeap(String options) {
        String flags = Command.of(ControllerProcess.launcher().toString())
                .env("ROUNDTRIP_JAVA_OPTS", options + " -XX:+PrintFlagsFinal -version")
                .run();
        return Long.parseLong(flags.replaceAll("(?s).* MaxHeapSize += (\\d+).*", "$1"));
    }
}

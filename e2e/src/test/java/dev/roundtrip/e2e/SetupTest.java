package dev.roundtrip.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code deploy/setup.sh}, on a PATH that has no installer but the one that a test puts there. */
class SetupTest {
    private static final List<String> BASICS =
            List.of("chmod curl cut dirname flock mkdir mv realpath rm sha256sum touch uname wget".split(" "));

    @TempDir
    Path folder;

    private Command setup;

    @BeforeEach
    void hideTheInstallers() throws IOException {
        for (String program : BASICS) {
            String found = Command.of("bash", "-c", "type -P " + program)
                    .attempt()
                    .out()
                    .strip();
            if (!found.isEmpty()) {
                script(program, "exec '" + found + "' \"$@\"");
            }
        }
        setup = Command.of("bash", "-euo", "pipefail", "-c", ". ../deploy/setup.sh; echo $JAVA_HOME")
                .env("PATH", folder.resolve("bin").toString())
                .env("ROUNDTRIP_CACHE", folder.resolve("cache").toString())
                .env("no_proxy", "127.0.0.1");
    }

    @Test
    void aDownloadWithTheWrongChecksumIsNotRun() throws IOException {
        byte[] script = ("#!/bin/sh\ntouch '" + folder.resolve("ran") + "'\n").getBytes(StandardCharsets.UTF_8);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, script.length);
                exchange.getResponseBody().write(script);
            }
        });
        server.start();
        try {
            Command.Result result = setup.env(
                            "ROUNDTRIP_MICROMAMBA_RELEASES",
                            "http://127.0.0.1:" + server.getAddress().getPort())
                    .attempt();

            assertThat(result.exit()).isNotZero();
            assertThat(result.err()).contains("does not have the SHA-256");
            assertThat(folder.resolve("ran")).doesNotExist();
            assertThat(folder.resolve("cache")).isDirectoryNotContaining("glob:**/micromamba*");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void anInstallationThatBrokeOffIsStartedAfresh() throws IOException {
        installer("touch \"$4/half\"; exit 1");
        assertThat(setup.attempt().exit()).isNotZero();

        installer("touch \"$4/whole\"");
        Path tools = Path.of(setup.run().strip(), "../..").normalize();

        assertThat(tools.resolve("whole")).exists();
        assertThat(tools.resolve("half")).doesNotExist();
    }

    @Test
    void manyRunsAtOnceInstallOnce() throws IOException {
        installer("echo ran >>'" + folder.resolve("runs") + "'");

        List<String> homes = Stream.generate(() -> setup)
                .limit(4)
                .gather(Gatherers.mapConcurrent(4, Command::run))
                .toList();

        assertThat(homes).hasSize(4).containsOnly(setup.run());
        assertThat(folder.resolve("runs")).hasContent("ran");
    }

    /** A {@code conda} that makes the prefix, its fourth argument, and then runs {@code script}. */
    private void installer(String script) throws IOException {
        script("conda", "mkdir -p \"$4\"\n" + script);
    }

    private void script(String program, String script) throws IOException {
        Path file = Folders.write(folder.resolve("bin").resolve(program), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}

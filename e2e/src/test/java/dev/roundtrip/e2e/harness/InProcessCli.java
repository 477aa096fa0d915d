package dev.roundtrip.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.cli.Main;
import dev.roundtrip.e2e.process.Command;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs {@code roundtrip} commands in this JVM. Starting the launcher costs a second of processor time for each. */
public final class InProcessCli {
    private InProcessCli() {}

    public static Command.Result run(Path kubeconfig, String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int exit = Main.run(
                InputStream.nullInputStream(),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                Stream.concat(Stream.of("--kubeconfig", kubeconfig.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
        return new Command.Result(exit, out.toString(UTF_8), err.toString(UTF_8));
    }
}

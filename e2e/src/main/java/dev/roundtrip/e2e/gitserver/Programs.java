package dev.roundtrip.e2e.gitserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs programs out of reach of the machine's Git configuration. */
final class Programs {
    private Programs() {}

    static void run(Path folder, List<String> command) throws IOException {
        Process process =
                builder(folder, command, Map.of()).redirectErrorStream(true).start();
        String output = new String(finish(process, new byte[0]), UTF_8);
        if (process.exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed: " + output);
        }
    }

    /** Leaves the program's output in a file, whatever its exit code. */
    static void pipe(Path folder, List<String> command, Map<String, String> environment, byte[] input, Path output)
            throws IOException {
        finish(
                builder(folder, command, environment)
                        .redirectOutput(output.toFile())
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start(),
                input);
    }

    private static ProcessBuilder builder(Path folder, List<String> command, Map<String, String> environment) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment().put("GIT_CONFIG_NOSYSTEM", "1");
        builder.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
        builder.environment().putAll(environment);
        return builder;
    }

    private static byte[] finish(Process process, byte[] input) throws IOException {
        Thread.startVirtualThread(() -> {
            try (OutputStream in = process.getOutputStream()) {
                in.write(input);
            } catch (IOException _) {
                // The program ended without reading it all, and its output says why.
            }
        });
        try {
            byte[] output = process.getInputStream().readAllBytes();
            process.waitFor();
            return output;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } finally {
            process.destroy();
        }
    }
}

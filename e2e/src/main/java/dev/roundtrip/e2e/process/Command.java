package dev.roundtrip.e2e.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A program with its first arguments, environment, working folder and standard input. */
public record Command(List<String> words, Map<String, String> environment, Path folder, String input) {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    public record Result(int exit, String out, String err) {
        @Override
        public String toString() {
            return "exit " + exit + "\n" + out + err;
        }
    }

    public Command {
        words = List.copyOf(words);
        environment = Map.copyOf(environment);
    }

    public static Command of(String... words) {
        return new Command(List.of(words), Map.of(), Path.of("").toAbsolutePath(), "");
    }

    public Command with(String... arguments) {
        var longer = new ArrayList<>(words);
        longer.addAll(List.of(arguments));
        return new Command(longer, environment, folder, input);
    }

    public Command env(String name, String value) {
        var more = new HashMap<>(environment);
        more.put(name, value);
        return new Command(words, more, folder, input);
    }

    public Command in(Path folder) {
        return new Command(words, environment, folder, input);
    }

    public Command reading(String input) {
        return new Command(words, environment, folder, input);
    }

    /** Runs the program and gives its standard output. Any exit code but 0 throws, with all that it printed. */
    public String run(String... arguments) {
        Result result = attempt(arguments);
        if (result.exit() != 0) {
            throw new IllegalStateException(String.join(" ", with(arguments).words()) + ": " + result);
        }
        return result.out();
    }

    /** Runs the program to its end, whatever its exit code. */
    public Result attempt(String... arguments) {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Process process = with(arguments).builder().start();
            try {
                Future<byte[]> out = threads.submit(process.getInputStream()::readAllBytes);
                Future<byte[]> err = threads.submit(process.getErrorStream()::readAllBytes);
                try (var in = process.outputWriter(StandardCharsets.UTF_8)) {
                    in.write(input);
                }
                if (!process.waitFor(LIMIT)) {
                    throw new IllegalStateException(with(arguments).words() + " did not end within " + LIMIT);
                }
                return new Result(process.exitValue(), text(out.get()), text(err.get()));
            } finally {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public ProcessBuilder builder() {
        var builder = new ProcessBuilder(words).directory(folder.toFile());
        builder.environment().putAll(environment);
        return builder;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}

package dev.roundtrip.e2e.process;

import java.io.IOException;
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

    /** The real Git, which ignores this machine's configuration. */
    public static Command git(Path folder) {
        return of("git").in(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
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

    /** Runs the program and returns its standard output. Any exit code but 0 throws, with all that it printed. */
    public String run(String... arguments) {
        Result result = attempt(arguments);
        if (result.exit() != 0) {
            throw new IllegalStateException(String.join(" ", with(arguments).words()) + ": " + result);
        }
        return result.out();
    }

    /** Runs the program to its end, whatever its exit code. */
    public Result attempt(String... arguments) {
        return Unchecked.get(with(arguments)::execute);
    }

    private Result execute() throws IOException, InterruptedException, ExecutionException {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Process process = builder().start();
            try {
                Future<byte[]> out = threads.submit(process.getInputStream()::readAllBytes);
                Future<byte[]> err = threads.submit(process.getErrorStream()::readAllBytes);
                try (var in = process.outputWriter(StandardCharsets.UTF_8)) {
                    in.write(input);
                }
                if (!process.waitFor(LIMIT)) {
                    throw new IllegalStateException(words + " did not end within " + LIMIT);
                }
                return new Result(process.exitValue(), text(out.get()), text(err.get()));
            } finally {
                // Listing descendants reads all of /proc, which costs more than most runs of Git.
                if (process.isAlive()) {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                }
                process.destroyForcibly();
            }
        }
    }

    public ProcessBuilder builder() {
        var builder = new ProcessBuilder(words).directory(folder.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment().putAll(environment);
        return builder;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}

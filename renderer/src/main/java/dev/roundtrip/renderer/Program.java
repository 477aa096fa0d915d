package dev.roundtrip.renderer;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A program that renders. It inherits no environment and is stopped at its limits. */
record Program(Path executable, Duration timeLimit, int outputLimit) {
    private static final Duration TIME_LIMIT = Duration.ofMinutes(2);
    private static final int OUTPUT_LIMIT = 64 << 20;
    private static final int ERROR_LIMIT = 64 * 1024;

    /** The program of that name, with the limits of every render. {@code subject} is the file that needs it. */
    static Program find(RenderTools tools, String name, String subject) throws RenderException {
        Path executable = tools.find(name)
                .orElseThrow(() -> RenderException.retryable(
                        "%s needs the program %s, which was not found. Put it on the PATH".formatted(subject, name)));
        return new Program(executable, TIME_LIMIT, OUTPUT_LIMIT);
    }

    sealed interface Outcome {}

    /** A class, because a record would print the output and compare it by identity. */
    static final class Output implements Outcome {
        private final byte[] bytes;

        private Output(byte[] bytes) {
            this.bytes = bytes;
        }

        byte[] bytes() {
            return bytes;
        }
    }

    /** @param errors the program's own words, which can quote its input */
    record Failure(int status, String errors) implements Outcome {}

    Outcome run(List<String> arguments, Path folder, Map<String, String> environment)
            throws IOException, RenderException {
        return run(arguments, folder, environment, new byte[0]);
    }

    Outcome run(List<String> arguments, Path folder, Map<String, String> environment, byte[] input)
            throws IOException, RenderException {
        List<String> command = new ArrayList<>(List.of(executable.toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            Thread.ofPlatform().daemon().name("program-input").start(() -> feed(process, input));
            return await(process);
        } catch (TimeoutException e) {
            throw RenderException.retryable("%s was stopped after %d s. Split the app over several GitSyncs"
                    .formatted(executable.getFileName(), timeLimit.toSeconds()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw RenderException.retryable(executable.getFileName() + " was interrupted");
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } finally {
            List<ProcessHandle> children =
                    process.isAlive() ? process.descendants().toList() : List.of();
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private Outcome await(Process process)
            throws InterruptedException, ExecutionException, TimeoutException, RenderException {
        long deadline = System.nanoTime() + timeLimit.toNanos();
        CompletableFuture<byte[]> output =
                inBackground(() -> process.getInputStream().readNBytes(outputLimit + 1));
        CompletableFuture<byte[]> errors = inBackground(() -> beginningOf(process.getErrorStream()));
        byte[] bytes = by(deadline, output);
        if (bytes.length > outputLimit) {
            throw new RenderException("%s printed more than %d MiB. Split the app over several GitSyncs"
                    .formatted(executable.getFileName(), outputLimit >> 20));
        }
        byte[] words = by(deadline, errors);
        by(deadline, process.onExit());
        return process.exitValue() == 0
                ? new Output(bytes)
                : new Failure(process.exitValue(), new String(words, StandardCharsets.UTF_8));
    }

    /** The caller may be a virtual thread, which must make no timed wait of its own. */
    private static <T> T by(long deadline, CompletableFuture<T> result)
            throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return result.orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                    .get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TimeoutException late) {
                throw late;
            }
            throw e;
        }
    }

    private static void feed(Process process, byte[] input) {
        try (OutputStream pipe = process.getOutputStream()) {
            pipe.write(input);
        } catch (IOException _) {
            // The program ended without reading it all, and its outcome says why.
        }
    }

    private static byte[] beginningOf(InputStream stream) throws IOException {
        byte[] beginning = stream.readNBytes(ERROR_LIMIT);
        stream.transferTo(OutputStream.nullOutputStream());
        return beginning;
    }

    /** Reading a pipe would hold a virtual thread's carrier for as long as the program runs. */
    private static CompletableFuture<byte[]> inBackground(Callable<byte[]> read) {
        CompletableFuture<byte[]> result = new CompletableFuture<>();
        Thread.ofPlatform().daemon().name("program-output").start(() -> {
            try {
                result.complete(read.call());
            } catch (Exception e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }
}

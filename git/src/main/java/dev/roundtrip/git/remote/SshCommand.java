package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;

/**
 * A Git program on an SSH server. JGit does not tell which protocol it spoke, and races with it for its last words and
 * its exit code, so those are read here.
 */
final class SshCommand extends Process {
    private static final String VERSION_2 = "version 2";
    private static final int LENGTH_DIGITS = 4;
    private static final int MOST_WORDS = 8192;
    private static final Duration LAST_WORDS = Duration.ofSeconds(5);

    private final Process process;
    private final InputStream output;
    private final ByteArrayOutputStream opening = new ByteArrayOutputStream();
    private final ByteArrayOutputStream words = new ByteArrayOutputStream();
    private final Thread listener;

    SshCommand(Process process, ResponseLimiter meter) {
        this.process = process;
        this.output = ResponseLimiter.tapped(
                meter.counting(process.getInputStream()),
                (bytes, offset, count) -> opening.write(
                        bytes, offset, Math.min(count, LENGTH_DIGITS + VERSION_2.length() - opening.size())));
        this.listener = Thread.ofPlatform().daemon().name("ssh-errors").start(this::listen);
    }

    private void listen() {
        try {
            ResponseLimiter.tapped(
                            process.getErrorStream(),
                            (bytes, offset, count) ->
                                    words.write(bytes, offset, Math.min(count, MOST_WORDS - words.size())))
                    .transferTo(OutputStream.nullOutputStream());
        } catch (IOException _) {
            // The channel is closed.
        }
    }

    boolean usedVersion2() {
        return opening.toString(ISO_8859_1).endsWith(VERSION_2);
    }

    /** What the server said instead of running Git. */
    Optional<String> refusal() {
        return Optional.of(words.toString(UTF_8)).filter(said -> !spokeGit() && !said.isBlank());
    }

    private boolean spokeGit() {
        return opening.toString(ISO_8859_1).matches("(?s)\\p{XDigit}{4}.*");
    }

    @Override
    public InputStream getInputStream() {
        return output;
    }

    @Override
    public OutputStream getOutputStream() {
        return process.getOutputStream();
    }

    @Override
    public InputStream getErrorStream() {
        return InputStream.nullInputStream();
    }

    @Override
    public int waitFor() throws InterruptedException {
        return process.waitFor();
    }

    /** JGit asks only after a failure, when the code may not have arrived. */
    @Override
    public int exitValue() {
        return process.isAlive() ? 1 : process.exitValue();
    }

    @Override
    public void destroy() {
        try {
            if (!spokeGit()) {
                listener.join(LAST_WORDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        process.destroy();
    }
}

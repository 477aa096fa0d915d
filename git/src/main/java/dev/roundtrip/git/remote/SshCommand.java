package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.net.TappedStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;

/**
 * A Git command that runs on an SSH server. JGit does not report which protocol version was used, and may miss the
 * command's error output and exit code, so these are read here.
 */
final class SshCommand extends Process {
    private static final String VERSION_2 = "version 2";
    private static final int LENGTH_DIGITS = 4;
    private static final int MAX_STDERR = 8192;
    private static final Duration STDERR_TIMEOUT = Duration.ofSeconds(5);

    private final Process process;
    private final InputStream output;
    private final ByteArrayOutputStream outputStart = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private final Thread stderrReader;

    SshCommand(Process process, ResponseLimiter limiter) {
        this.process = process;
        InputStream counted = limiter.counting(process.getInputStream());
        this.output = new TappedStream(counted, keepFirst(LENGTH_DIGITS + VERSION_2.length(), outputStart));
        this.stderrReader = Thread.ofPlatform().daemon().name("ssh-errors").start(this::readStderr);
    }

    private static TappedStream.Listener keepFirst(int limit, ByteArrayOutputStream into) {
        return (bytes, offset, count) -> into.write(bytes, offset, Math.min(count, limit - into.size()));
    }

    private void readStderr() {
        try {
            new TappedStream(process.getErrorStream(), keepFirst(MAX_STDERR, stderr))
                    .transferTo(OutputStream.nullOutputStream());
        } catch (IOException _) {
            // The channel is closed.
        }
    }

    boolean usedVersion2() {
        return outputStart.toString(ISO_8859_1).endsWith(VERSION_2);
    }

    /** The server's error output, if it refused to run Git. */
    Optional<String> refusal() {
        return Optional.of(stderr.toString(UTF_8)).filter(text -> !startedGit() && !text.isBlank());
    }

    private boolean startedGit() {
        return outputStart.toString(ISO_8859_1).matches("(?s)\\p{XDigit}{4}.*");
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

    /** JGit calls this only after a failure, when the exit code may not have arrived yet. */
    @Override
    public int exitValue() {
        return process.isAlive() ? 1 : process.exitValue();
    }

    @Override
    public void destroy() {
        try {
            if (!startedGit()) {
                stderrReader.join(STDERR_TIMEOUT);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        process.destroy();
    }
}

package dev.roundtrip.controller.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A spinner that says what a command is waiting for, and for how long. It appears only after a short delay. */
final class ProgressLine {
    private static final Duration DELAY = Duration.ofMillis(700);
    private static final Duration FRAME = Duration.ofMillis(200);
    private static final String ERASE = "\r\033[K";
    /** Turns line wrapping off, because only the last row of a wrapped line could be erased. */
    private static final String LINE = ERASE + "\033[?7l%c %ds %s\033[?7h";

    private final PrintStream err;
    private @Nullable Thread animator;
    private String text = "";
    private boolean drawn;

    ProgressLine(PrintStream err) {
        this.err = err;
    }

    synchronized void show(String newText) {
        text = newText;
        if (animator == null) {
            animator = Thread.ofPlatform().daemon().name("progress").start(this::animate);
        }
    }

    synchronized void end() {
        animator = null;
        if (drawn) {
            drawn = false;
            write(ERASE);
        }
    }

    private void animate() {
        Instant start = Instant.now();
        try {
            Thread.sleep(DELAY);
            for (int frame = 0; draw(frame, Duration.between(start, Instant.now())); frame++) {
                Thread.sleep(FRAME);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized boolean draw(int frame, Duration passed) {
        if (!Thread.currentThread().equals(animator)) {
            return false;
        }
        drawn = true;
        write(LINE.formatted("|/-\\".charAt(frame % 4), passed.toSeconds(), text));
        return true;
    }

    private void write(String line) {
        err.writeBytes(line.getBytes(UTF_8));
        err.flush();
    }
}

package dev.roundtrip.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** What a command line, run in this process, returned and printed. */
public record CommandRun(int code, String out, String err) {
    public static CommandRun run(String... args) {
        return feed("", args);
    }

    public static CommandRun feed(String stdin, String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int code = Main.run(
                new ByteArrayInputStream(stdin.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                args);
        return new CommandRun(code, out.toString(UTF_8), err.toString(UTF_8));
    }
}

package dev.roundtrip.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.regex.Pattern;

/** A command's streams. Text is cleaned on its way out, since much of it was written by others, in the cluster or in Git. */
record Terminal(InputStream in, PrintStream out, PrintStream err) {
    private static final Pattern BREAKS = Pattern.compile("[\\t\\n\\r\\u0085\\u2028\\u2029]+");
    /** Whole colour and cursor sequences, any other control character, and the marks that reverse text. */
    private static final Pattern CONTROLS =
            Pattern.compile("\\e\\[[0-?]*[ -/]*[@-~]|[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");

    /** One line without control characters. */
    static String clean(String text) {
        return CONTROLS.matcher(BREAKS.matcher(text).replaceAll(" ")).replaceAll("");
    }

    /** One line of the result. */
    void line(String text) {
        write(out, clean(text) + "\n");
    }

    /** Output that is already safe, such as YAML, as it is. */
    void raw(String text) {
        write(out, text);
    }

    void notice(String text) {
        write(err, "notice: " + clean(text) + "\n");
    }

    void warning(String text) {
        write(err, "warning: " + clean(text) + "\n");
    }

    void error(String text) {
        write(err, "error: " + clean(text) + "\n");
    }

    PrintWriter outWriter() {
        return new PrintWriter(out, true, UTF_8);
    }

    /** As UTF-8 whatever the locale, in which a manifest's text could turn into question marks. */
    private static void write(PrintStream stream, String text) {
        stream.writeBytes(text.getBytes(UTF_8));
        stream.flush();
    }
}

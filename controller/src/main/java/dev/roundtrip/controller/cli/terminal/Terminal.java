package dev.roundtrip.controller.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.api.CommandHint;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A command's streams. Text is cleaned on its way out, since much of it was written by others, in the cluster or in Git. */
public final class Terminal {
    private static final Pattern BREAKS = Pattern.compile("[\\t\\n\\r\\u0085\\u2028\\u2029]+");
    /** Whole colour and cursor sequences, any other control character, and the marks that reverse text. */
    private static final Pattern CONTROLS =
            Pattern.compile("\\e\\[[0-?]*[ -/]*[@-~]|[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");

    private static final int RED = 31;
    private static final int GREEN = 32;
    private static final int YELLOW = 33;
    private static final int CYAN = 36;

    private final InputStream in;
    private final PrintStream out;
    private final PrintStream err;
    private final TerminalFeatures display;
    private final ProgressLine progress;
    private Supplier<List<String>> connectionFlags = List::of;

    public Terminal(InputStream in, PrintStream out, PrintStream err, TerminalFeatures display) {
        this.in = in;
        this.out = out;
        this.err = err;
        this.display = display;
        this.progress = new ProgressLine(err);
    }

    /** One line without control characters. */
    public static String clean(String text) {
        return CONTROLS.matcher(BREAKS.matcher(text).replaceAll(" ")).replaceAll("");
    }

    public InputStream in() {
        return in;
    }

    public boolean hasColour() {
        return display.colourOut();
    }

    /** False once the reader of the result has gone, as {@code head} does. */
    public boolean isRead() {
        return !out.checkError();
    }

    /** One line of the result. */
    public void line(String text) {
        write(out, clean(text) + "\n");
    }

    /** One line of the result, which may suggest a command. */
    public void message(String text) {
        line(pastable(text));
    }

    /** The text with the user's own flags for reaching the cluster in each command that it suggests. */
    public String pastable(String text) {
        return CommandHint.addFlags(text, connectionFlags.get());
    }

    public void connectWith(Supplier<List<String>> flags) {
        connectionFlags = flags;
    }

    /** Output that is already safe, such as YAML, as it is. */
    public void raw(String text) {
        write(out, text);
    }

    /** A unified diff that is already safe. */
    public void diff(String text) {
        raw(hasColour() ? text.lines().map(line -> colourOfDiff(line) + "\n").collect(Collectors.joining()) : text);
    }

    public void notice(String text) {
        remark("notice:", CYAN, text);
    }

    public void warning(String text) {
        remark("warning:", YELLOW, text);
    }

    public void error(String text) {
        remark("error:", RED, text);
    }

    /** Says what takes so long, on a terminal only, until anything else is written. */
    public void progress(String text) {
        if (display.progress()) {
            progress.show(clean(text));
        }
    }

    public void endProgress() {
        progress.end();
    }

    public PrintWriter outWriter() {
        return new PrintWriter(out, true, UTF_8);
    }

    private void remark(String label, int colour, String text) {
        write(err, (display.colourErr() ? paint(colour, label) : label) + " " + clean(pastable(text)) + "\n");
    }

    private static String colourOfDiff(String line) {
        return switch (line.isEmpty() ? ' ' : line.charAt(0)) {
            case '-' -> paint(RED, line);
            case '+' -> paint(GREEN, line);
            case '@' -> paint(CYAN, line);
            default -> line;
        };
    }

    private static String paint(int colour, String text) {
        return "\033[" + colour + "m" + text + "\033[0m";
    }

    /** As UTF-8 whatever the locale, in which a manifest's text could turn into question marks. */
    private void write(PrintStream stream, String text) {
        endProgress();
        stream.writeBytes(text.getBytes(UTF_8));
        stream.flush();
    }
}

package dev.roundtrip.controller.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Where log events go. Until {@link #configure} is called they go nowhere, which keeps the commands quiet. */
public final class Logging {
    private static volatile @Nullable Sink sink;

    private record Sink(LogFormat format, PrintStream stream) {}

    private Logging() {}

    /** Writes one line per event to stderr: Roundtrip's own from INFO up, and libraries' from WARN. */
    public static void configure(LogFormat format) {
        sink = new Sink(format, System.err);
    }

    static boolean wants(String logger, Level level) {
        // The SSH libraries warn of each failed connection, which is reported anyway.
        boolean ssh =
                logger.startsWith("org.apache.sshd.") || logger.startsWith("org.eclipse.jgit.internal.transport.sshd.");
        return sink != null
                && !ssh
                && level.toInt() >= (logger.startsWith("dev.roundtrip.") ? Level.INFO : Level.WARN).toInt();
    }

    static void write(LogEvent event) {
        Sink to = sink;
        if (to != null) {
            to.stream().writeBytes((to.format().line(event) + "\n").getBytes(UTF_8));
        }
    }
}

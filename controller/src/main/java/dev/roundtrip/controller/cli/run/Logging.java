package dev.roundtrip.controller.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.io.PrintStream;
import org.slf4j.LoggerFactory;

/**
 * Configures Logback, which finds this class through {@code META-INF/services} and so never loads its XML parser.
 * Nothing is logged until {@code run} calls {@link #start}, which keeps the other commands quiet.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    /** The values of {@code --log-level}. */
    enum Threshold {
        DEBUG,
        INFO,
        WARN,
        ERROR
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    static void start(LogFormat format, Threshold threshold, PrintStream stream) {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        UnsynchronizedAppenderBase<ILoggingEvent> appender = new UnsynchronizedAppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                stream.writeBytes((format.line(event) + "\n").getBytes(UTF_8));
            }
        };
        appender.setContext(context);
        appender.start();
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(appender);
        // Libraries never log below WARN, because their detailed logs can quote credentials and manifests.
        root.setLevel(threshold == Threshold.ERROR ? Level.ERROR : Level.WARN);
        context.getLogger("dev.roundtrip").setLevel(Level.valueOf(threshold.name()));
        // The SSH libraries warn about every failed connection, which Roundtrip reports anyway.
        context.getLogger("org.apache.sshd").setLevel(Level.OFF);
        context.getLogger("org.eclipse.jgit.internal.transport.sshd").setLevel(Level.OFF);
    }
}

package dev.roundtrip.controller.server;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.KeyValuePair;
import org.slf4j.event.Level;
import org.slf4j.event.LoggingEvent;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.spi.LoggingEventAware;

/** Hands events to {@link Logging} with their key-value pairs, which slf4j-simple would fold into the message. */
final class LineLogger extends LegacyAbstractLogger implements LoggingEventAware {
    LineLogger(String name) {
        this.name = name;
    }

    @Override
    public void log(LoggingEvent event) {
        if (Logging.wants(name, event.getLevel())) {
            write(
                    event.getLevel(),
                    MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()),
                    Objects.requireNonNullElse(event.getKeyValuePairs(), List.of()),
                    event.getThrowable());
        }
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable cause) {
        write(level, MessageFormatter.basicArrayFormat(pattern, arguments), List.of(), cause);
    }

    private void write(Level level, @Nullable String message, List<KeyValuePair> given, @Nullable Throwable cause) {
        List<KeyValuePair> pairs = new ArrayList<>(given);
        if (cause != null) {
            pairs.add(new KeyValuePair("error", cause.toString()));
        }
        if (cause != null && level == Level.ERROR) {
            pairs.add(new KeyValuePair("stack", Arrays.toString(cause.getStackTrace())));
        }
        Logging.write(new LogEvent(Instant.now(), level, name, String.valueOf(message), pairs));
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
        return null;
    }

    @Override
    public boolean isTraceEnabled() {
        return Logging.wants(name, Level.TRACE);
    }

    @Override
    public boolean isDebugEnabled() {
        return Logging.wants(name, Level.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
        return Logging.wants(name, Level.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
        return Logging.wants(name, Level.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
        return Logging.wants(name, Level.ERROR);
    }
}

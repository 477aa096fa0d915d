package dev.roundtrip.controller.cli.run;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import dev.roundtrip.controller.cli.terminal.Terminal;
import dev.roundtrip.renderer.manifest.Json;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.slf4j.event.KeyValuePair;
import tools.jackson.databind.node.ObjectNode;

/** The values of {@code --log-format}. Both print an event as one line, so that no text can forge another event. */
enum LogFormat {
    TEXT,
    JSON;

    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[!#-<>-~]+");

    String line(ILoggingEvent event) {
        List<KeyValuePair> pairs = new ArrayList<>(Objects.requireNonNullElse(event.getKeyValuePairs(), List.of()));
        if (event.getThrowableProxy() instanceof ThrowableProxy cause) {
            pairs.add(new KeyValuePair("error", cause.getThrowable().toString()));
            if (event.getLevel().equals(Level.ERROR)) {
                pairs.add(new KeyValuePair(
                        "stack", Arrays.toString(cause.getThrowable().getStackTrace())));
            }
        }
        return this == JSON ? json(event, pairs) : text(event, pairs);
    }

    private static String text(ILoggingEvent event, List<KeyValuePair> pairs) {
        StringBuilder line = new StringBuilder(
                "%s %-5s %s".formatted(TIME.format(event.getInstant()), event.getLevel(), event.getFormattedMessage()));
        for (KeyValuePair pair : pairs) {
            String value = String.valueOf(pair.value);
            line.append(" " + pair.key + "=")
                    .append(NEEDS_NO_QUOTES.matcher(value).matches() ? value : Json.print(Json.string(value)));
        }
        return Terminal.clean(line.toString());
    }

    private static String json(ILoggingEvent event, List<KeyValuePair> pairs) {
        ObjectNode line = Json.object();
        for (KeyValuePair pair : pairs) {
            switch (pair.value) {
                case Integer number -> line.put(pair.key, number);
                case Long number -> line.put(pair.key, number);
                case Boolean flag -> line.put(pair.key, flag);
                case null, default -> line.put(pair.key, String.valueOf(pair.value));
            }
        }
        return Json.print(line.put("time", TIME.format(event.getInstant()))
                .put("level", event.getLevel().toString())
                .put("logger", event.getLoggerName())
                .put("message", String.valueOf(event.getFormattedMessage())));
    }
}

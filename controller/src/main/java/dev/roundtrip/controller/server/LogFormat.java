package dev.roundtrip.controller.server;

import dev.roundtrip.controller.cli.terminal.Terminal;
import dev.roundtrip.renderer.manifest.Json;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.regex.Pattern;
import org.slf4j.event.KeyValuePair;
import tools.jackson.databind.node.ObjectNode;

/** The values of {@code --log-format}. In both, an event is one line whatever its text holds. */
public enum LogFormat {
    TEXT,
    JSON;

    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);
    private static final Pattern PLAIN = Pattern.compile("[!#-<>-~]+");

    String line(LogEvent event) {
        return this == JSON ? json(event) : text(event);
    }

    private static String text(LogEvent event) {
        StringBuilder line =
                new StringBuilder("%s %-5s %s".formatted(TIME.format(event.time()), event.level(), event.message()));
        for (KeyValuePair pair : event.pairs()) {
            String value = String.valueOf(pair.value);
            line.append(' ')
                    .append(pair.key)
                    .append('=')
                    .append(PLAIN.matcher(value).matches() ? value : Json.print(Json.string(value)));
        }
        return Terminal.clean(line.toString());
    }

    private static String json(LogEvent event) {
        ObjectNode line = Json.object();
        for (KeyValuePair pair : event.pairs()) {
            switch (pair.value) {
                case Integer number -> line.put(pair.key, number);
                case Long number -> line.put(pair.key, number);
                case Boolean flag -> line.put(pair.key, flag);
                case null, default -> line.put(pair.key, String.valueOf(pair.value));
            }
        }
        return Json.print(line.put("time", TIME.format(event.time()))
                .put("level", event.level().toString())
                .put("logger", event.logger())
                .put("message", event.message()));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

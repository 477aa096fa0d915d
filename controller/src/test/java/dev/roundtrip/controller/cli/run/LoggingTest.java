package dev.roundtrip.controller.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import dev.roundtrip.controller.cli.run.Logging.Threshold;
import dev.roundtrip.renderer.manifest.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import tools.jackson.databind.JsonNode;

class LoggingTest {
    private static final Logger OWN = LoggerFactory.getLogger(LoggingTest.class);
    private static final Logger LIBRARY = LoggerFactory.getLogger("org.library");

    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @AfterEach
    void silence() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        new Logging().configure(context);
    }

    @Test
    void textIsOneLineWithItsPairs() {
        assertThat(logged(LogFormat.TEXT))
                .satisfiesExactly(
                        line -> assertThat(line)
                                .matches("\\S+Z INFO  applied a b sync=shop/web objects=3 why=\"two\\\\nlines\""),
                        line -> assertThat(line).endsWith("WARN  careful error=\"java.io.IOException: broken\""),
                        line -> assertThat(line).contains("ERROR failed error=", " stack=", "LoggingTest.logged"));
    }

    @Test
    void jsonKeepsPairsAsFields() {
        JsonNode line = Json.parse(logged(LogFormat.JSON).getFirst());
        assertThat(Json.strings(line))
                .containsEntry("message", "applied a\nb")
                .containsEntry("sync", "shop/web")
                .containsEntry("level", "INFO")
                .containsEntry("logger", LoggingTest.class.getName())
                .containsKey("time");
        assertThat(line.path("objects").isInt()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            DEBUG, ERROR WARN INFO DEBUG, ERROR WARN
            INFO,  ERROR WARN INFO,       ERROR WARN
            WARN,  ERROR WARN,            ERROR WARN
            ERROR, ERROR,                 ERROR
            """)
    void theLevelNeverOpensTheLogsOfLibraries(Threshold threshold, String own, String library) {
        Logging.start(LogFormat.TEXT, threshold, new PrintStream(log, true, UTF_8));
        assertThat(levelsPrinted(OWN)).isEqualTo(own);
        assertThat(levelsPrinted(LIBRARY)).isEqualTo(library);
        assertThat(levelsPrinted(LoggerFactory.getLogger("org.apache.sshd.client.Session")))
                .isEmpty();
        assertThat(levelsPrinted(LoggerFactory.getLogger("org.eclipse.jgit.internal.transport.sshd.Client")))
                .isEmpty();
    }

    private String levelsPrinted(Logger logger) {
        log.reset();
        for (Level level : Level.values()) {
            logger.atLevel(level).log("text");
        }
        return String.join(
                " ",
                log.toString(UTF_8).lines().map(line -> line.split(" ", -1)[1]).toList());
    }

    private List<String> logged(LogFormat format) {
        Logging.start(format, Threshold.INFO, new PrintStream(log, true, UTF_8));
        OWN.atInfo()
                .addKeyValue("sync", "shop/web")
                .addKeyValue("objects", 3)
                .addKeyValue("why", "two\nlines")
                .log("applied {}", "a\nb");
        LIBRARY.warn("careful", new IOException("broken"));
        OWN.error("failed", new IOException("two\nlines"));
        return log.toString(UTF_8).lines().toList();
    }
}

package dev.roundtrip.controller.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

class LoggingTest {
    @Test
    void textIsOneLineWithItsPairs() {
        assertThat(logged(LogFormat.TEXT))
                .satisfiesExactly(
                        line -> assertThat(line)
                                .matches("\\S+Z INFO  applied a b sync=shop/web objects=3 why=\"two\\\\nlines\""),
                        line -> assertThat(line).endsWith("WARN  careful error=\"java.io.IOException: broken\""));
    }

    @Test
    void jsonKeepsPairsAsFields() {
        JsonNode line = Json.parse(logged(LogFormat.JSON).getFirst());
        assertThat(Json.strings(line))
                .containsEntry("message", "applied a\nb")
                .containsEntry("sync", "shop/web")
                .containsEntry("level", "INFO")
                .containsKey("time");
        assertThat(line.path("objects").isInt()).isTrue();
    }

    private static List<String> logged(LogFormat format) {
        PrintStream real = System.err;
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            Logging.configure(format);
            LoggerFactory.getLogger(LoggingTest.class)
                    .atInfo()
                    .addKeyValue("sync", "shop/web")
                    .addKeyValue("objects", 3)
                    .addKeyValue("why", "two\nlines")
                    .log("applied {}", "a\nb");
            LoggerFactory.getLogger(LoggingTest.class).debug("too fine");
            LoggerFactory.getLogger("org.library").info("too chatty");
            LoggerFactory.getLogger("org.library").warn("careful", new IOException("broken"));
        } finally {
            System.setErr(real);
        }
        return err.toString(UTF_8).lines().toList();
    }
}

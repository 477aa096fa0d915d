package dev.roundtrip.controller.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class TerminalTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final Terminal terminal = new Terminal(
            InputStream.nullInputStream(), new PrintStream(out, true, UTF_8), System.err, TerminalFeatures.PLAIN);

    @Test
    void otherPeoplesTextCannotDriveTheTerminalOrBreakATable() {
        Table table = new Table(List.of("NAME", "NOTE", "MESSAGE"));
        table.row(List.of("\033[31mr\u00e9d\033[0m", "", "one\r\ntwo\007\u009b\u202e"));
        table.print(terminal);
        assertThat(out.toString(UTF_8)).isEqualTo("NAME   NOTE   MESSAGE\nr\u00e9d    -      one two\n");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            12, xterm, '', true,  true,  true
            12, xterm, 1,  false, false, true
            12, dumb,  '', false, false, false
            2,  xterm, '', false, true,  true
            1,  xterm, '', true,  false, false
            '', xterm, '', false, false, false
            """)
    void onlyATerminalGetsColourAndProgress(
            String terminals, String term, String noColour, boolean colourOut, boolean colourErr, boolean progress) {
        assertThat(TerminalFeatures.of(terminals, Map.of("TERM", term, "NO_COLOR", noColour)))
                .isEqualTo(new TerminalFeatures(colourOut, colourErr, progress));
    }

    @Test
    void progressIsErasedBeforeTheResult() throws InterruptedException {
        CountDownLatch drawn = new CountDownLatch(1);
        PrintStream screen = new PrintStream(out, false, UTF_8) {
            @Override
            public void flush() {
                drawn.countDown();
            }
        };
        Terminal live =
                new Terminal(InputStream.nullInputStream(), screen, screen, new TerminalFeatures(true, true, true));
        live.progress("Fetching\033[2J");
        assertThat(drawn.await(1, TimeUnit.MINUTES)).isTrue();
        live.diff("-old\n same\n");
        assertThat(out.toString(UTF_8)).endsWith("s Fetching\033[?7h\r\033[K\033[31m-old\033[0m\n same\n");
    }

    @Test
    void jsonEscapesControlCharactersAndKeepsTheirValue() {
        JsonNode value = Json.object().put("a", "\033\u009b\u007f");
        OutputFormat.JSON.print(terminal, value);
        assertThat(out.toString(UTF_8)).matches("[ -~\n]+");
        assertThat(Json.parse(out.toByteArray())).isEqualTo(value);
    }
}

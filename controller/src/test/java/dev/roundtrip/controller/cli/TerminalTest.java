package dev.roundtrip.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TerminalTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final Terminal terminal =
            new Terminal(InputStream.nullInputStream(), new PrintStream(out, true, UTF_8), System.err);

    @Test
    void otherPeoplesTextCannotDriveTheTerminalOrBreakATable() {
        Table table = new Table(List.of("NAME", "NOTE", "MESSAGE"));
        table.row(List.of("\033[31mr\u00e9d\033[0m", "", "one\r\ntwo\007\u009b\u202e"));
        table.print(terminal);
        assertThat(out.toString(UTF_8)).isEqualTo("NAME   NOTE   MESSAGE\nr\u00e9d    -      one two\n");
    }

    @Test
    void jsonEscapesControlCharactersAndKeepsTheirValue() {
        JsonNode value = Json.object().put("a", "\033\u009b\u007f");
        Output.JSON.print(terminal, value);
        assertThat(out.toString(UTF_8)).matches("[ -~\n]+");
        assertThat(Json.parse(out.toByteArray())).isEqualTo(value);
    }
}

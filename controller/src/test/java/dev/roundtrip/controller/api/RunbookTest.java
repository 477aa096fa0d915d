package dev.roundtrip.controller.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.status.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunbookTest {
    @Test
    void hasAnEntryForEachReasonAndEachAlert() throws IOException {
        String[] parts = Files.readString(Path.of("../docs/runbook.md")).split("\n## Alerts\n", -1);

        assertThat(found("### (\\w+)", parts[0]))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(Reason.values()).map(Reason::toString).toList());
        assertThat(found("### (\\w+)", parts[1]))
                .isNotEmpty()
                .isEqualTo(found("- alert: (\\w+)", Files.readString(Path.of("../deploy/examples/alerts.yaml"))));
    }

    private static List<String> found(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}

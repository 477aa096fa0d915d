package dev.roundtrip.controller.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.sync.Rollbacks;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class HistoryTest {
    /** Deploys come oldest first, a capital being a rollback. */
    @ParameterizedTest
    @CsvSource({
        "abc, '', Succeeded, b",
        "abb, '', Succeeded, a",
        "abc, '', FieldConflict, b",
        "abc, '', HookFailed, c",
        "abc, c, Succeeded, b",
        "abcB, b, Succeeded, a",
        "abcBd, '', Succeeded, b",
        "abcBA, a, Succeeded, ''",
        "abX, x, Succeeded, ''",
        "a, '', Succeeded, ''",
        "'', '', RenderFailed, ''"
    })
    void thePreviousDeploy(String deploys, String pin, String reason, String expected) {
        List<Deployed> history = List.of();
        for (int i = 0; i < deploys.length(); i++) {
            char letter = deploys.charAt(i);
            history = new Deployed(
                            String.valueOf(Character.toLowerCase(letter)), "", "", "", Character.isUpperCase(letter))
                    .onTopOf(history);
        }
        ObjectNode json = Json.object();
        if (!pin.isEmpty()) {
            json.putObject("spec").putObject("rollback").put("commit", pin);
        }
        json.putObject("status")
                .set("history", Json.MAPPER.valueToTree(history))
                .putArray("conditions")
                .addObject()
                .put("type", "Applied")
                .put("status", reason.equals("Succeeded") ? "True" : "False")
                .put("reason", reason);
        GitSync sync = GitSync.read(json);

        if (expected.isEmpty()) {
            assertThatThrownBy(() -> Rollbacks.previous(sync)).hasMessageContaining("no earlier deploy");
        } else {
            assertThat(Rollbacks.previous(sync).commit()).isEqualTo(expected);
        }
    }
}

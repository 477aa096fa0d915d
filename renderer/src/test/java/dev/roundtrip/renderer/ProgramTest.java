package dev.roundtrip.renderer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
    @TempDir
    Path folder;

    private Program.Outcome run(String executable, Duration timeLimit, String... arguments) throws Exception {
        return new Program(Path.of(executable), timeLimit, 1 << 20)
                .run(List.of(arguments), folder, Map.of("GIVEN", "1"));
    }

    @Test
    void inheritsNoEnvironment() throws Exception {
        Program.Output output = (Program.Output) run("/usr/bin/env", Duration.ofMinutes(1));
        assertThat(new String(output.bytes(), UTF_8)).isEqualTo("GIVEN=1\n");
    }

    @Test
    void reportsAFailure() throws Exception {
        assertThat(run("/bin/sh", Duration.ofMinutes(1), "-c", "echo half; echo broken >&2; exit 3"))
                .isEqualTo(new Program.Failure(3, "broken\n"));
    }

    @Test
    void isStoppedAtTheTimeLimit() {
        assertThatThrownBy(() -> run("/bin/sh", Duration.ofMillis(50), "-c", "while :; do :; done"))
                .hasMessageContaining("sh was stopped after");
        await().until(() -> ProcessHandle.current().children().noneMatch(ProcessHandle::isAlive));
    }

    @Test
    void isStoppedAtTheOutputLimit() {
        assertThatThrownBy(() -> run("/usr/bin/yes", Duration.ofMinutes(1)))
                .hasMessageContaining("yes printed more than 1 MiB");
    }
}

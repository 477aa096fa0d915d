package dev.roundtrip.renderer.process;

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
        return new Program(Path.of(executable), "app.yaml", timeLimit, 1 << 20, new ProgramMemory(1L << 40, 64 << 20))
                .run(List.of(arguments), folder, Map.of("GIVEN", "1"));
    }

    @Test
    void inheritsNoEnvironment() throws Exception {
        Program.Output output = (Program.Output) run("/usr/bin/env", Duration.ofMinutes(1));
        assertThat(new String(output.bytes(), UTF_8))
                .hasLineCount(3)
                .contains("GIVEN=1\n", "GOMEMLIMIT=", "GOMAXPROCS=");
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
    void filesInMemoryTakeFromTheSameRoomUntilTheyAreDeleted() throws Exception {
        ProgramMemory memory = new ProgramMemory(1L << 40, 64 << 20);
        try (ProgramMemory.Input hoard = memory.new Input();
                Workspace workspace = Workspace.inMemory(memory)) {
            assertThatThrownBy(() -> hoard.add("huge.yaml", 1L << 40))
                    .hasMessageContainingAll("huge.yaml", "Raise its memory limit");

            assertThat(workspace.write(workspace.fresh(), "small.yaml", new byte[100]))
                    .exists();
            assertThatThrownBy(() -> workspace.write(workspace.fresh(), "large.yaml", new byte[3 << 20]))
                    .hasMessageContaining("large.yaml");
        }
        try (Workspace workspace = Workspace.inMemory(memory)) {
            assertThat(workspace.write(workspace.fresh(), "large.yaml", new byte[3 << 20]))
                    .exists();
        }
    }

    @Test
    void isStoppedAtTheMemoryLimit() {
        // Once tail holds a line of 70 MB, sleep keeps it waiting for more.
        String hoard = "mkfifo pipe; (head -c 70000000 /dev/zero; exec sleep 600) >pipe & exec tail -n 1 pipe";
        assertThatThrownBy(() -> run("/bin/sh", Duration.ofMinutes(1), "-c", hoard))
                .hasMessageStartingWith("app.yaml: sh needed more than the 64 MiB of memory");
    }

    @Test
    void isStoppedAtTheOutputLimit() {
        assertThatThrownBy(() -> run("/usr/bin/yes", Duration.ofMinutes(1)))
                .hasMessageContaining("yes printed more than 1 MiB");
    }
}

package dev.roundtrip.renderer.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.renderer.limits.MemoryBudget;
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
        return new Program(Path.of(executable), "app.yaml", timeLimit, 1 << 20, 64 << 20)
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
    void filesInMemoryTakeFromTheBudgetUntilTheyAreDeleted() throws Exception {
        try (MemoryBudget.Reservation others = new MemoryBudget.Reservation()) {
            others.resize(MemoryBudget.CAPACITY - (8 << 20));
            for (int render = 0; render < 2; render++) {
                try (Workspace workspace = Workspace.inMemory()) {
                    assertThat(workspace.write(workspace.fresh(), "first.yaml", new byte[1 << 20]))
                            .exists();
                    assertThatThrownBy(() -> workspace.write(workspace.fresh(), "second.yaml", new byte[1 << 20]))
                            .hasMessageContainingAll("second.yaml", "off the disk", "Raise its memory limit");
                }
            }
        }
    }

    @Test
    void runsEvenIfTheBudgetIsUsedUp() throws Exception {
        try (MemoryBudget.Reservation others = new MemoryBudget.Reservation()) {
            others.resize(MemoryBudget.CAPACITY);
            assertThat(run("/bin/true", Duration.ofMinutes(1))).isInstanceOf(Program.Output.class);
        }
    }

    @Test
    void isRunAgainWithMoreMemory() throws Exception {
        String script = "[ $GOMEMLIMIT -gt %d ] || { echo 'fatal error: out of memory' >&2; exit 2; }"
                .formatted(ProgramMemory.FIRST_CAP);
        Program program = new Program(Path.of("/bin/sh"), "app.yaml", Duration.ofMinutes(1), 1 << 20, 1 << 30);

        assertThat(program.run(List.of("-c", script), folder, Map.of())).isInstanceOf(Program.Output.class);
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

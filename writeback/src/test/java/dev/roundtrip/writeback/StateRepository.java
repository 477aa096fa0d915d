package dev.roundtrip.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.remote.Credentials;
import dev.roundtrip.git.remote.Remote;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A bare repository, read and tampered with by the real {@code git}. */
final class StateRepository {
    private final Path root;
    private final Path bare;
    private Path current;

    StateRepository(Path root) {
        this.root = root;
        this.bare = root.resolve("state.git");
        this.current = bare;
        run(root, "init", "-q", "--bare", bare.toString());
        git("config", "core.logAllRefUpdates", "true");
    }

    Remote remote() {
        return new Remote("file://" + bare, Credentials.NONE);
    }

    void setReachable(boolean reachable) throws IOException {
        current = Files.move(current, reachable ? bare : root.resolve("away"));
    }

    String git(String... arguments) {
        return run(current, arguments);
    }

    /** The empty string if there is no such branch. */
    String tip() {
        return git("for-each-ref", "--format=%(objectname)", "refs/heads/state").strip();
    }

    /** Oldest first, as {@code author|subject}. */
    List<String> log() {
        return git("log", "--reverse", "--format=%an|%s", "--ignore-missing", "refs/heads/state", "--")
                .lines()
                .toList();
    }

    int pushes() {
        return (int) git("reflog", "show", "state").lines().count();
    }

    List<String> files() {
        return tip().isEmpty()
                ? List.of()
                : git("ls-tree", "-r", "--name-only", "state").lines().toList();
    }

    String show(String path) {
        return git("show", "state:" + path);
    }

    /** Every message and every change of every commit. */
    String everything() {
        return git("log", "-p", "--format=raw", "state");
    }

    Path checkOut() throws IOException {
        Path clone = Files.createTempDirectory(root, "clone");
        run(root, "clone", "-q", current.toString(), clone.toString());
        run(
                clone,
                tip().isEmpty()
                        ? new String[] {"switch", "-q", "--orphan", "state"}
                        : new String[] {"switch", "-q", "state"});
        return clone;
    }

    /** Someone else's commit. An empty content removes the path. */
    void commit(Map<String, String> files) throws IOException {
        Path clone = checkOut();
        for (Map.Entry<String, String> file : files.entrySet()) {
            if (file.getValue().isEmpty()) {
                run(clone, "rm", "-rq", file.getKey());
            } else {
                Files.createDirectories(clone.resolve(file.getKey()).getParent());
                Files.writeString(clone.resolve(file.getKey()), file.getValue());
            }
        }
        run(clone, "add", "-A");
        run(clone, "-c", "user.name=Eve", "-c", "user.email=eve@example.test", "commit", "-qm", "Meddle");
        run(clone, "push", "-q", "origin", "state");
    }

    private static String run(Path directory, String... arguments) {
        List<String> command = new ArrayList<>(List.of("git"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment().putAll(Map.of("GIT_CONFIG_GLOBAL", "/dev/null", "GIT_CONFIG_NOSYSTEM", "1"));
        try {
            Process process = builder.start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", command, output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

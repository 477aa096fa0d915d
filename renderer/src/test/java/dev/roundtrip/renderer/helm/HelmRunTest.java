package dev.roundtrip.renderer.helm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.model.ClusterAccess;
import dev.roundtrip.renderer.model.Decryption;
import dev.roundtrip.renderer.model.HelmOptions;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HelmRunTest {
    /** A script fails the first runs with the words of Go's HTTP client, and then has the real Helm run with no cluster. */
    @ParameterizedTest(name = "{1}, {0} times")
    @CsvSource(delimiter = '|', textBlock = """
            2 | read tcp 127.0.0.1:2->127.0.0.1:1: read: connection reset by peer | true  | 3
            1 | http2: server sent GOAWAY and closed the connection               | true  | 2
            1 | Get "https://127.0.0.1:1/version": unexpected EOF                 | true  | 2
            9 | http2: client connection lost                                     | false | 3
            1 | dial tcp 127.0.0.1:1: connect: connection refused                 | false | 1
            """)
    void runsAgainOnlyAfterAClosedConnection(
            int failures, String words, boolean renders, int runs, @TempDir Path folder)
            throws IOException, RenderException {
        SourceFolder project =
                new SourceFolder(folder).chart("app", "").file("app/templates/a.yaml", SourceFolder.configMap("a"));
        Path log = folder.resolve("runs");
        Path script = Files.writeString(folder.resolve("helm"), """
                #!/bin/sh
                echo >>'%1$s'
                if [ "$(/usr/bin/wc -l <'%1$s')" -le %2$d ]; then echo 'Error: %3$s' >&2; exit 1; fi
                for argument; do
                  shift
                  [ "$argument" = --dry-run=server ] && argument=--dry-run=client
                  set -- "$@" "$argument"
                done
                exec '%4$s' "$@"
                """.formatted(
                        log,
                        failures,
                        words,
                        new RenderTools(project.scratch, false).find("helm").orElseThrow()));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        Renderer renderer = new Renderer(new RenderTools(List.of(folder), project.scratch, false));
        FolderTree tree = new FolderTree(project.root);
        HelmOptions options = HelmOptions.of("shop", "prod").withCluster(new ClusterAccess(""));
        RenderRequest request = new RenderRequest("app", KustomizeOptions.NONE, options, Decryption.NONE);

        if (renders) {
            assertThat(SourceFolder.names(renderer.render(tree, request))).containsExactly("a");
        } else {
            assertThat(catchThrowableOfType(RenderException.class, () -> renderer.render(tree, request))
                            .isRetryable())
                    .isTrue();
        }
        assertThat(Files.readAllLines(log)).hasSize(runs);
    }
}

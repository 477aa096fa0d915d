package dev.roundtrip.writeback.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.Author;
import dev.roundtrip.writeback.format.Blob;
import dev.roundtrip.writeback.format.ChangeLine;
import dev.roundtrip.writeback.format.CommitMessage;
import dev.roundtrip.writeback.format.FileChanges;
import dev.roundtrip.writeback.model.Cause;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The queue's JSON takes its names from record components, so renaming one would lose queued commits in an upgrade. */
class QueueFilesTest {
    private static final String HEAD = """
            {"folder": {"repository": "r", "branch": "state", "path": "prod/apps/shop", "clusterUid": "uid-1"},
             "owner": "owner",
             "attempt": {"base": "b", "head": "h", "tree": "t", "last": 7},
             "disclosure": {"rules": ["rule"], "allowPublic": true}}""";
    private static final String COMMIT = """
            {"scope": "NAMED", "epochMillis": 1000, "written": ["a.yaml"], "removed": ["b.yaml"],
             "author": {"name": "Ada", "email": "ada@example.test"},
             "committer": {"name": "bot", "email": "bot@example.test"},
             "message": {"cause": "DEPLOY", "source": "abc", "headline": "Go", "unlisted": 2, "trailers": ["A: b"],
                         "changes": [{"object": "Thing a", "path": ".x", "before": "1", "after": "2"}]}}""";

    @Test
    void aQueueThatAnEarlierReleaseSavedIsLoaded(@TempDir Path root) throws IOException {
        FolderId folder = new FolderId("r", "state", "prod/apps/shop", "uid-1");
        Path directory = Files.createDirectory(root.resolve(folder.digest()));
        Files.writeString(directory.resolve("head.json"), HEAD);
        try (DataOutputStream out =
                new DataOutputStream(new GZIPOutputStream(Files.newOutputStream(directory.resolve("7"))))) {
            for (String part : List.of(COMMIT, "content")) {
                out.writeInt(part.length());
                out.writeBytes(part);
            }
        }

        PendingCommit commit = new PendingCommit(
                PendingCommit.Scope.NAMED,
                new Author("Ada", "ada@example.test"),
                new Author("bot", "bot@example.test"),
                Instant.ofEpochSecond(1),
                new CommitMessage(
                        Cause.DEPLOY,
                        "abc",
                        "Go",
                        List.of(new ChangeLine("Thing a", ".x", "1", "2")),
                        2,
                        List.of("A: b")),
                new FileChanges(Map.of("a.yaml", new Blob("content".getBytes(UTF_8))), Set.of("b.yaml")));
        assertThat(QueueFiles.leftBehind(root, "owner", "state")).containsExactly(folder);
        assertThat(new QueueFiles(root, folder).load())
                .isEqualTo(new QueueFiles.Content(
                        Map.of(7L, commit),
                        new PushAttempt("b", "h", "t", 7),
                        new PrivacySettings(Set.of("rule"), true)));
    }
}

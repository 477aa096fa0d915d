package dev.roundtrip.e2e.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.InputChanges;
import dev.roundtrip.git.cache.SourceRepository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who changed the files below {@code app/}, told from a cache that has only the commits that were deployed. */
class InputChangesTest extends ServedRepository {
    private SourceRepository source;
    private String deployed;

    @BeforeEach
    void deploy() throws Exception {
        source = repositories.source(remote());
        commit("Old", "app/old");
        commit("Base", "app/base");
        deployed = fetch();
    }

    @Test
    void oneCommitNeedsNoServer() throws Exception {
        commit("Ann", "app/a");
        String tip = fetch();
        server.close();

        assertThat(authors(tip, deployed)).containsExactly("Ann");
    }

    @Test
    void othersFilesCountForNothingAndADeletionOrARenameCounts() throws Exception {
        commit("Ann", "app/a");
        git("mv", "app/base", "moved");
        commit("Bob", "README");
        git("rm", "-q", "app/old");
        commit("Cat", "README");
        commit("Ann", "app/a");
        commit("Doc", "README");
        String tip = fetch();

        assertThat(authors(tip, deployed)).containsExactly("Ann", "Cat", "Bob");
        assertThat(authors(tip, null)).containsExactly("Ann");
    }

    @Test
    void aMergeCreditsItsBranchesAndNotWhatWasDeployedBeforeOrThrownAway() throws Exception {
        git("switch", "-qc", "side", "HEAD~1");
        commit("Side", "app/side");
        git("switch", "-qc", "lost", "main");
        commit("Lost", "app/lost");
        git("switch", "-q", "main");
        commit("Main", "app/main");
        git("merge", "-q", "--no-edit", "side");
        git("merge", "-q", "--no-edit", "-s", "ours", "lost");
        String merged = fetch();
        assertThat(authors(merged, deployed)).containsExactlyInAnyOrder("Main", "Side");

        git("switch", "-q", "side");
        commit("Doc", "README");
        git("switch", "-q", "main");
        git("merge", "-q", "--no-commit", "--no-ff", "side");
        commit("Merger", "app/sneaked");
        assertThat(authors(fetch(), merged)).containsExactly("Merger");
    }

    @Test
    void aForcePushCreditsOnlyNewCommitsAndAResetNobody() throws Exception {
        git("reset", "-q", "--hard", "HEAD~1");
        InputChanges reset = source.inputChanges(fetch(), Optional.of(deployed), path -> path.startsWith("app/"));
        assertThat(reset).isEqualTo(new InputChanges(List.of(), true));

        commit("Ann", "app/a");
        commit("Doc", "README");
        String tip = fetch();
        assertThat(authors(tip, deployed)).containsExactly("Ann");
        assertThat(authors(tip, "0123456789".repeat(4)))
                .as("from a commit that is gone")
                .containsExactly("Ann");
    }

    @Test
    void anAuthorIsFoundBehindThousandsOfCommits() throws Exception {
        commit("Ann", "app/a");
        Process git = new ProcessBuilder("git", "fast-import", "--quiet")
                .directory(folder.resolve("work").toFile())
                .start();
        try (var commands = git.outputWriter()) {
            for (int i = 0; i < 2000; i++) {
                commands.write("commit refs/heads/main\ncommitter Doc <doc@acme.example> 2000000000 +0000\ndata 0\n"
                        + (i == 0 ? "from refs/heads/main^0\n" : "")
                        + "M 100644 inline README\ndata <<END\n" + i + "\nEND\n");
            }
        }
        assertThat(git.waitFor()).isZero();

        assertThat(authors(fetch(), deployed)).containsExactly("Ann");
    }

    private List<String> authors(String tip, String since) throws Exception {
        return source.inputChanges(tip, Optional.ofNullable(since), path -> path.startsWith("app/")).commits().stream()
                .map(commit -> commit.author().name())
                .toList();
    }

    private void commit(String author, String path) throws Exception {
        Path file = folder.resolve("work").resolve(path);
        Files.createDirectories(file.getParent());
        Files.writeString(file, (Files.exists(file) ? Files.readString(file) : "") + author);
        git("add", "-A");
        git("commit", "-qm", "Change " + path, "--author", author + " <" + author + "@acme.example>");
    }

    private String fetch() throws Exception {
        git("push", "-q", shop.path().toString(), "+main:refs/heads/main");
        source.fetch(Set.of(MAIN));
        return git("rev-parse", "main");
    }
}

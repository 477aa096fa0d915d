package dev.roundtrip.git.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.FileEdit;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.git.PushResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jgit.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BranchRepositoryTest {
    private static final Author BOT = new Author("roundtrip", "bot@acme.example");
    private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

    private Path data;
    private Upstream upstream;
    private Repositories repositories;
    private Repositories others;
    private BranchRepository branch;
    private BranchRepository otherClone;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        data = folder.resolve("data");
        upstream = new Upstream(folder.resolve("upstream"));
        repositories = new Repositories(data, true);
        others = new Repositories(folder.resolve("others"), true);
        branch = repositories.branch(upstream.remote(), "state");
        otherClone = others.branch(upstream.remote(), "state");
    }

    @AfterEach
    void close() {
        repositories.close();
        others.close();
    }

    private static FileEdit write(String path, String content) {
        return new FileEdit.Write(path, content.getBytes(UTF_8));
    }

    private static String commit(BranchRepository on, String parent, FileEdit... edits) throws GitException {
        return on.commit(parent, List.of(edits), BOT, BOT, NOON, "Record\n\nCause: test\n")
                .orElseThrow();
    }

    private static String push(BranchRepository on, String parent, FileEdit... edits) throws GitException {
        String id = commit(on, parent, edits);
        assertThat(on.push(id, identity())).isEqualTo(new PushResult.Pushed());
        return id;
    }

    private long cacheFiles(String pattern) throws Exception {
        try (Stream<Path> files = Files.walk(data)) {
            return files.filter(file -> file.toString().matches(pattern)).count();
        }
    }

    @Test
    void createsTheBranchOnAnEmptyRemote() throws Exception {
        assertThat(branch.fetchTip()).isEmpty();

        String id = push(branch, null, write("a/b.yaml", "1"));

        assertThat(otherClone.fetchTip()).contains(id);
        assertThat(upstream.git("rev-parse", "state:a/b.yaml")).isEqualTo(BranchRepository.blobId("1".getBytes(UTF_8)));
        assertThat(branch.push(id, identity())).isEqualTo(new PushResult.Pushed());
    }

    @Test
    void makesNoCommitThatChangesNothing() throws Exception {
        String id = commit(branch, null, write("a/b", "1"));

        assertThat(branch.commit(
                        id,
                        List.of(write("a/b", "1"), new FileEdit.Delete("a/b/c"), new FileEdit.Delete("x/y")),
                        BOT,
                        BOT,
                        NOON,
                        "Same"))
                .isEmpty();
        assertThat(branch.commit(null, List.of(), BOT, BOT, NOON, "Nothing")).isEmpty();
    }

    @Test
    void randomEditsGiveTheFilesOfAModelAndTreesThatGitAccepts() throws Exception {
        Random random = new Random(7);
        List<String> names = List.of("a", "a.b", "a-b", "a0", "é", "😀", "\uFF21");
        Map<String, String> model = new TreeMap<>();
        String tip = commit(branch, null, write("keep", ""));
        model.put("keep", "");
        for (int round = 0; round < 60; round++) {
            List<FileEdit> edits = new ArrayList<>();
            for (int count = random.nextInt(45); count > 0; count--) {
                String path = String.join(
                        "/",
                        random.ints(1L + random.nextInt(3), 0, names.size())
                                .mapToObj(names::get)
                                .toList());
                model.keySet().removeIf(file -> file.equals(path) || file.startsWith(path + "/"));
                if (random.nextInt(4) == 0) {
                    edits.add(new FileEdit.Delete(path));
                } else {
                    model.keySet().removeIf(file -> path.startsWith(file + "/"));
                    model.put(path, "round " + round);
                    edits.add(write(path, "round " + round));
                }
            }
            tip = branch.commit(tip, edits, BOT, BOT, NOON, "Edit").orElse(tip);
            assertThat(Trees.files(branch.tree(tip))).isEqualTo(model);
        }

        assertThat(branch.push(tip, identity())).isEqualTo(new PushResult.Pushed());
        assertThat(upstream.git("fsck", "--strict")).doesNotContain("error", "warning");
        assertThat(upstream.git("ls-tree", "-rt", "state")).doesNotContain(TreeEditor.EMPTY.name());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/a", "a/", "a//b", "../a", "a/.git/b", ".GIT"})
    void refusesAPathThatGitCannotHold(String path) {
        assertThatThrownBy(() -> commit(branch, null, write(path, "x"))).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void hostileTextStaysOutOfTheHeader() throws Exception {
        Author hostile = new Author("eve <x> 1 +0000\ncommitter root\0", "e>\n@x");

        branch.push(
                branch.commit(null, List.of(write("a", "1")), hostile, new Author("\n", ""), NOON, "A\0B")
                        .orElseThrow(),
                identity());

        assertThat(upstream.git("log", "--format=%an|%ae|%cn|%at|%s", "state"))
                .isEqualTo("eve  x  1 +0000 committer root|e@x|unknown|" + NOON.getEpochSecond() + "|A B");
        assertThat(upstream.git("fsck", "--strict")).doesNotContain("error", "warning");
    }

    @Test
    void aPushThatLostIsBehindAndLandsOnTheNewTip() throws Exception {
        String base = push(branch, null, write("a", "1"));
        otherClone.fetchTip();
        String theirs = push(otherClone, base, write("theirs", "1"));

        assertThat(branch.push(commit(branch, base, write("ours", "1")), identity()))
                .isEqualTo(new PushResult.Behind());

        assertThat(branch.fetchTip()).contains(theirs);
        push(branch, theirs, write("ours", "1"));
        assertThat(upstream.git("ls-tree", "--name-only", "state").lines()).containsExactly("a", "ours", "theirs");
    }

    @Test
    void neverBringsBackHistoryThatWasRemoved() throws Exception {
        String base = push(branch, null, write("a", "1"));
        String next = commit(branch, push(branch, base, write("leak", "1")), write("a", "2"));

        upstream.git("branch", "-f", "state", base);
        assertThat(branch.push(next, identity())).isEqualTo(new PushResult.Behind());
        upstream.git("branch", "-D", "state");
        assertThat(branch.push(next, identity())).isEqualTo(new PushResult.Behind());

        assertThat(branch.fetchTip()).isEmpty();
        push(branch, null, write("a", "3"));
    }

    @Test
    void historyListsOnlyWhatChangedAFolder() throws Exception {
        String first = commit(otherClone, null, write("shop/a", "1"), write("shop2/a", "1"));
        String tip = first;
        for (int i = 0; i < 3; i++) {
            tip = commit(otherClone, tip, write("noise", "" + i));
        }
        tip = push(otherClone, tip, new FileEdit.Delete("shop/a"), write("shop/b", "1"), write("noise", ""));
        branch.fetchTip();

        assertThat(branch.history(tip, "shop", 1))
                .extracting(HistoryEntry::paths)
                .containsExactly(List.of("shop/a", "shop/b"));
        assertThat(branch.history(tip, "shop/", 5))
                .hasSize(2)
                .last()
                .isEqualTo(new HistoryEntry(
                        first, Optional.empty(), BOT, NOON, "Record\n\nCause: test\n", List.of("shop/a")));
        assertThat(branch.history(tip, "", 200)).hasSize(5);
    }

    @Test
    void writesManyFilesAsOnePack() throws Exception {
        commit(
                branch,
                null,
                IntStream.range(0, 200).mapToObj(i -> write("f/" + i, "" + i)).toArray(FileEdit[]::new));

        assertThat(cacheFiles(".*\\.pack")).isOne();
        assertThat(cacheFiles(".*/objects/../.*")).isZero();
    }

    @Test
    void compactingKeepsUnpushedCommitsAndDropsAbandonedOnes() throws Exception {
        push(otherClone, push(otherClone, null, write("a", "0")), write("a", "1"));
        String tip = branch.fetchTip().orElseThrow();
        String abandoned = commit(branch, tip, write("a", "abandoned"));
        String queued = commit(branch, commit(branch, tip, write("a", "2")), write("a", "3"));

        branch.compact();

        assertThat(cacheFiles(".*\\.pack")).isOne();
        assertThat(cacheFiles(".*/objects/../.*")).isZero();
        assertThatThrownBy(() -> branch.tree(abandoned).find("")).hasMessageContaining("not in the Git cache");
        assertThat(branch.push(queued, identity())).isEqualTo(new PushResult.Pushed());
    }

    @Test
    void startsAfreshWhenItsFolderIsWiped() throws Exception {
        String tip = push(branch, null, write("a", "1"));
        FileUtils.delete(data.toFile(), FileUtils.RECURSIVE);

        assertThatThrownBy(() -> commit(branch, tip, write("a", "2"))).hasMessageContaining("Git cache");

        assertThat(branch.fetchTip()).isEqualTo(Optional.of(tip));
        push(branch, tip, write("a", "2"));
    }
}

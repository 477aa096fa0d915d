package dev.roundtrip.e2e.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.BranchRepository;
import dev.roundtrip.git.Edit;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.Repositories;
import dev.roundtrip.git.Tree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whichever file of a cache is damaged, and however, a few tries get past it. */
class DamagedCacheTest extends ServedRepository {
    private static final int TRIES = 3;
    private static final Author BOT = new Author("roundtrip", "bot@acme.example");
    private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

    /** The default ones cut a tree short, remove a parent, and spoil a commit that no ref reaches. */
    static IntStream seeds() {
        return Boolean.getBoolean("roundtrip.long") ? IntStream.range(0, 100) : IntStream.of(14, 3, 84);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aWriterGetsPastAnyDamage(int seed) throws Exception {
        Random random = new Random(seed * 7919L);
        Path data = folder.resolve("data");
        try (Repositories others = new Repositories(folder.resolve("others"), false);
                Repositories restarted = new Repositories(data, false)) {
            BranchRepository rival = others.branch(remote(), "state");
            BranchRepository branch = repositories.branch(remote(), "state");
            write(branch, "own");
            String tip = write(rival, "rival's");
            branch.fetchTip();
            // A push whose answer was lost leaves the server's tip in the cache, with no ref to it.
            rival.push(commit(rival, tip, "lost"));
            commit(branch, tip, "lost");
            commit(branch, tip, "rebuilt");

            String damage = damage(data, random);

            assertThat(tryToGoOn(random.nextBoolean() ? branch : restarted.branch(remote(), "state"), "lost"))
                    .as("seed %d: %s", seed, damage)
                    .isEmpty();
        }
    }

    /** Returns the last failure, or the empty string. */
    private static String tryToGoOn(BranchRepository branch, String expected) {
        String failure = "";
        for (int i = 0; i < TRIES; i++) {
            try {
                Tree tree = branch.tree(branch.fetchTip().orElseThrow());
                assertThat(tree.read(tree.find("app/live/file").orElseThrow()))
                        .asString(UTF_8)
                        .isEqualTo(expected);
                write(branch, "after " + expected);
                return "";
            } catch (GitException | IOException e) {
                failure = e.getMessage();
            }
        }
        return failure;
    }

    private static String write(BranchRepository branch, String content) throws GitException {
        String id = commit(branch, branch.fetchTip().orElse(null), content);
        assertThat(branch.push(id)).isEqualTo(new PushResult.Pushed());
        return id;
    }

    private static String commit(BranchRepository branch, String parent, String content) throws GitException {
        List<Edit> edits = List.of(new Edit.Write("app/live/file", content.getBytes(UTF_8)));
        return branch.commit(parent, edits, BOT, BOT, NOON, content).orElseThrow();
    }

    private static String damage(Path data, Random random) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(data)) {
            files = all.filter(Files::isRegularFile).sorted().toList();
        }
        List<String> done = new ArrayList<>();
        for (Path file : files) {
            if (random.nextInt(10) == 0) {
                byte[] bytes = Files.readAllBytes(file);
                int at = random.nextInt(bytes.length + 1);
                Files.delete(file);
                int how = random.nextInt(3);
                for (int i = at; i < Math.min(bytes.length, at + 16); i++) {
                    bytes[i] = (byte) random.nextInt();
                }
                if (how > 0) {
                    Files.write(file, how == 1 ? Arrays.copyOf(bytes, at) : bytes);
                }
                done.add(file.getFileName()
                        + List.of(" removed", " cut at " + at, " scribbled at " + at)
                                .get(how));
            }
        }
        return done.toString();
    }
}

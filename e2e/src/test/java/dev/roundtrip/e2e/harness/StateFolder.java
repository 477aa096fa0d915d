package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.Eventually.eventuallyGet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * One GitSync's folder on a state branch, read with real Git straight from the bare repository. Paths are relative to
 * the folder. A branch that does not exist reads as empty.
 */
public record StateFolder(Command git, String branch, String folder) {

    private static final ThreadLocal<Map.Entry<List<Object>, String>> LAST_ANSWER = new ThreadLocal<>();

    /** @param files Git's letter (A, M or D) for each path that the commit touched in the folder */
    public record Commit(
            String hash, String author, String subject, Map<String, String> trailers, Map<String, String> files) {
        public String cause() {
            return trailers.getOrDefault("Roundtrip-Cause", "");
        }

        @Override
        public String toString() {
            return "%.8s %s (%s): %s %s".formatted(hash, author, cause(), subject, files);
        }
    }

    /** The file of an object whose name needs no escaping, in {@code desired}, {@code live}, {@code status} or {@code changes}. */
    public static String path(String area, Resource object) {
        return area + "/" + object.kind().stateFolder(object.namespace()) + "/" + object.name() + ".yaml";
    }

    /** The paths that start with {@code prefix}. */
    public List<String> files(String prefix) {
        String listing = ask("ls-tree", "-rz", "--name-only", branch + ":" + folder);
        return listing.isEmpty()
                ? List.of()
                : List.of(listing.split("\0")).stream()
                        .filter(path -> path.startsWith(prefix))
                        .toList();
    }

    /** The file's text, or the empty string if there is none. */
    public String text(String path) {
        return ask("cat-file", "blob", branch + ":" + folder + "/" + path);
    }

    public String text(String revision, String path) {
        return git.attempt("cat-file", "blob", revision + ":" + folder + "/" + path)
                .out();
    }

    /** The file as YAML, or a missing node. */
    public JsonNode read(String path) {
        return Values.yaml(text(path));
    }

    public JsonNode read(String area, Resource object) {
        return read(path(area, object));
    }

    public void await(String area, Resource object, String fieldPath, Object value) {
        eventually(() -> assertThat(Values.at(read(area, object), fieldPath))
                .as("%s in %s", fieldPath, path(area, object))
                .isEqualTo(value.toString()));
    }

    /** Waits until {@code sync.yaml} names a source commit, which it does only if that changed the render. */
    public void awaitRevision(String revision) {
        eventually(() -> assertThat(text("sync.yaml")).as("sync.yaml").contains(revision));
    }

    /** The newest commit with this {@code Roundtrip-Cause}, once there is one. */
    public Commit awaitCommit(String cause) {
        return eventuallyGet(() -> {
            List<Commit> log = log();
            assertThat(log)
                    .extracting(Commit::cause)
                    .as("causes on the state branch")
                    .contains(cause);
            return log.stream()
                    .filter(commit -> commit.cause().equals(cause))
                    .toList()
                    .getLast();
        });
    }

    /** The commits that touched the folder, oldest first. */
    public List<Commit> log() {
        String format = "--format=%x1e%H%x1f%an%x1f%s%x1f%(trailers:only,unfold)%x1f";
        String log = ask("log", "--reverse", "--no-renames", "--name-status", format, branch, "--", folder);
        var commits = new ArrayList<Commit>();
        for (String entry : log.split("\u001e", -1)) {
            if (!entry.isEmpty()) {
                commits.add(commit(entry.split("\u001f", -1)));
            }
        }
        return commits;
    }

    /** The commits that follow those of an earlier {@link #log()}, without the status commits. */
    public List<Commit> logSince(List<Commit> earlier) {
        return log().stream()
                .filter(commit -> !earlier.contains(commit) && !commit.cause().equals("status"))
                .toList();
    }

    /** The paths that the commits of {@link #logSince} touched. */
    public List<String> touchedSince(List<Commit> earlier) {
        return logSince(earlier).stream()
                .flatMap(commit -> commit.files().keySet().stream())
                .toList();
    }

    /** Asserts that the folder has recorded nothing but deploys. Call {@link App#barrier()} first. */
    public void assertOnlyDeploys() {
        assertThat(log()).allSatisfy(commit -> {
            assertThat(commit.cause()).isNotIn("operator", "manual", "revert");
            assertThat(commit.files().keySet()).noneMatch(path -> path.startsWith("changes/"));
        });
    }

    /** Every message and every line that the whole branch has ever held. */
    public String history() {
        return ask("log", "--patch", "--text", "--format=fuller", branch, "--");
    }

    /** A waiting story repeats the same query ten times a second, so the answer is cached until the branch moves. */
    private String ask(String... arguments) {
        String tip = looseTip();
        List<Object> question = List.of(git, tip, List.of(arguments));
        Map.Entry<List<Object>, String> last = LAST_ANSWER.get();
        if (last != null && last.getKey().equals(question)) {
            return last.getValue();
        }
        String answer = git.attempt(arguments).out();
        if (!tip.isEmpty() && tip.equals(looseTip())) {
            LAST_ANSWER.set(Map.entry(question, answer));
        }
        return answer;
    }

    private String looseTip() {
        try {
            return Files.readString(git.folder().resolve("refs/heads/" + branch));
        } catch (IOException _) {
            return "";
        }
    }

    private Commit commit(String[] parts) {
        var trailers = new TreeMap<String, String>();
        parts[3].lines().map(line -> line.split(": ", 2)).forEach(pair -> trailers.put(pair[0], pair[1]));
        var files = new TreeMap<String, String>();
        parts[4].lines()
                .filter(line -> !line.isEmpty())
                .map(line -> line.split("\t", 2))
                .forEach(pair -> files.put(pair[1].replace(folder + "/", ""), pair[0]));
        return new Commit(parts[0], parts[1], parts[2], trailers, files);
    }
}

package dev.roundtrip.e2e.stories.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.process.Command;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Another writer on a walk's state branch. It also checks that the branch loses no commit. */
final class CompetingPusher {
    private static final String REF = "refs/heads/state";
    private static final long BETWEEN_PUSHES_NANOS = 400_000_000;

    private final Command git;
    private final StateFolder state;
    private final List<String> mustStay = new CopyOnWriteArrayList<>();
    private int commits;

    CompetingPusher(App app) {
        this.git = app.repo()
                .bare()
                .env(
                        "GIT_INDEX_FILE",
                        app.repo().hosted().path().resolve("meddler-index").toString());
        this.state = app.state();
    }

    /** Pushes again and again, until what this returns is run. */
    Runnable compete() {
        AtomicBoolean stopped = new AtomicBoolean();
        CompletableFuture<Void> done = CompletableFuture.runAsync(
                () -> {
                    do {
                        push();
                        LockSupport.parkNanos(BETWEEN_PUSHES_NANOS);
                    } while (!stopped.get());
                },
                work -> Thread.ofPlatform().daemon().start(work));
        return () -> {
            stopped.set(true);
            done.join();
        };
    }

    synchronized void delete() {
        mustStay.clear();
        git.run("-c", "core.filesRefLockTimeout=60000", "update-ref", "-d", REF);
    }

    /** Squashes the branch into one commit with files that are out of date. */
    synchronized void rewrite() {
        List<String> recent =
                git.attempt("rev-list", "-5", REF, "--").out().lines().toList();
        if (!recent.isEmpty()) {
            String root = git.run("commit-tree", "-m", "Squash", recent.getLast() + "^{tree}")
                    .strip();
            git.run("-c", "core.filesRefLockTimeout=60000", "update-ref", REF, root);
            mustStay.clear();
            mustStay.add(root);
        }
    }

    /** Asserts that the history is one line, with all that was on it at the last check or was pushed by others since. */
    void checkHistory() {
        assertThat(git.run("rev-list", "--merges", REF)).as("merges").isEmpty();
        List<String> history = git.run("rev-list", REF).lines().toList();
        assertThat(mustStay).as("commits that must stay").isSubsetOf(history);
        mustStay.clear();
        mustStay.add(history.getFirst());
    }

    void checkObjects() {
        git.run("fsck", "--strict", "--no-dangling");
    }

    /** Writes another cluster's file or, every other time, overwrites one of the GitSync's own files. */
    private synchronized void push() {
        String tip = git.attempt("rev-parse", "--verify", "--quiet", REF).out().strip();
        if (tip.isEmpty()) {
            return;
        }
        List<String> own = state.files("live/");
        String path = ++commits % 2 == 0 && !own.isEmpty()
                ? state.folder() + "/" + own.get(commits / 2 % own.size())
                : "elsewhere/team/app/README.md";
        String blob = git.reading("note: " + commits + "\n")
                .run("hash-object", "-w", "--stdin")
                .strip();
        git.run("read-tree", tip);
        git.run("update-index", "--add", "--cacheinfo", "100644," + blob + "," + path);
        String commit = git.run(
                        "commit-tree",
                        "-p",
                        tip,
                        "-m",
                        "Compete",
                        git.run("write-tree").strip())
                .strip();
        if (git.attempt("update-ref", REF, commit, tip).exit() == 0) {
            mustStay.add(commit);
        }
    }
}

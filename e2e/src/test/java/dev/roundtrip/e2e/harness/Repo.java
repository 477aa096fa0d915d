package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.gitserver.GitServer;
import dev.roundtrip.e2e.gitserver.HostedRepository;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Unchecked;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A repository on the Git server, with a working copy. Commits go straight into the bare repository, so the server's
 * access rules, outages and counters affect only the controller.
 */
public final class Repo {
    public static final String AUTHOR = "Shop Team";

    private final GitServer server;
    private final HostedRepository hosted;
    private final Path folder;
    private int commits;

    Repo(GitServer server, String name, Path folder) {
        this.server = server;
        this.hosted = server.create(name);
        this.folder = folder;
    }

    public String url() {
        return hosted.url();
    }

    /** The server's side: users, outages, refusals and counters. */
    public HostedRepository hosted() {
        return hosted;
    }

    public String caPem() {
        return server.caPem();
    }

    /** Git, run in the bare repository. */
    public Command bare() {
        return Sandbox.git(hosted.path(), AUTHOR);
    }

    /** Commits the edits to {@code main}, and returns the commit's hash. The controller is not notified. */
    public String push(Edit... edits) {
        return pushAs(AUTHOR, edits);
    }

    public String pushAs(String author, Edit... edits) {
        try {
            Edit.all(List.of(edits)).apply(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        commits++;
        Command git =
                Sandbox.git(folder, author).with("--git-dir", hosted.path().toString(), "--work-tree", ".");
        git.run("add", "--all", "--force");
        git.run("commit", "--quiet", "--allow-empty", "--message=Change " + commits);

        // Git has just written the ref as a file, so no third process is needed to read it.
        return Unchecked.get(() -> Files.readString(hosted.path().resolve("refs/heads/main")))
                .strip();
    }

    /** Puts an annotated tag on {@code main}. */
    public void tag(String name) {
        bare().run("tag", "--annotate", "--message=" + name, name, "main");
    }

    public String tip(String branch) {
        return bare().run("rev-parse", "--verify", branch).strip();
    }

    public void cloneTo(String branch, Path target) {
        bare().run("clone", "--quiet", "--branch=" + branch, ".", target.toString());
    }
}

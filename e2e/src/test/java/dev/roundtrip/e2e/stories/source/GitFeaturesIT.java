package dev.roundtrip.e2e.stories.source;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitserver.SshKeyPair;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Repo;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.nio.file.Path;

/** Signed commits, submodules and rewritten history. */
class GitFeaturesIT {
    @Story
    void anUnverifiedCommitChangesNothingAndTheLastVerifiedOneStaysGuarded(App app, Environment env) {
        SshKeyPair ada = SshKeyPair.generate(env.folder().resolve("ada"), "-t", "ed25519");
        SshKeyPair bob = SshKeyPair.generate(env.folder().resolve("bob"), "-t", "ed25519");
        app.configure("source: {verify: {secretRef: {name: %s}}}".formatted(app.name()))
                .attempt(configMap("settings", "1"))
                .assertFalse("Fetched", "Unverified")
                .contains("Secret", "does not exist");
        Resource signers = app.createBesideGitSync(SECRET, secret(app.name(), "ada", ada.publicKey()));
        String signed = signTip(app, ada);
        app.sync();
        app.awaitApplied(signed);

        app.repo().bare().run("update-ref", "refs/heads/main", "main~");
        app.attempt(configMap("settings", "2"))
                .assertFalse("Fetched", "Unverified")
                .contains("is not signed");
        String byBob = signTip(app, bob);
        app.sync().assertFalse("Fetched", "Unverified").contains("which is not in the Secret");
        app.configMap("settings").patchAs("kubectl-edit", "data: {release: hotfix}");
        app.configMap("settings").await(".data.release", "1");
        assertThat(app.status().appliedRevision()).isEqualTo(signed);

        signers.patchAs("kubectl-edit", "data: {bob: %s}".formatted(base64(bob.publicKey())));
        app.awaitApplied(byBob);
        app.configMap("settings").await(".data.release", "2");

        String unsigned = app.repo().bare().run("rev-parse", "main~").strip();
        Command.Result rollback = env.roundtrip().attempt("rollback", app.name(), unsigned);
        assertThat(rollback.err()).contains("is left as it was", "is not signed");
        app.awaitTrue("Fetched");
    }

    @Story
    void aSubmoduleIsDeployedAndAForcePushTakesItBack(App app, App library, Environment env) {
        Path folder = env.folder();
        Command git = Sandbox.git(folder, Repo.AUTHOR);
        String plain = app.deploy(configMap("settings", "1"));
        library.repo().push(configMap("shared", "1").under("base"));
        git.run("clone", "-q", app.repo().url(), ".");
        git.run("submodule", "-q", "add", "../" + library.name() + ".git", "vendor");
        publish(app, git);
        app.configMap("shared").await(".data.release", "1");

        library.repo()
                .push(
                        configMap("shared", "2").under("base"),
                        Edit.file("base/kustomization.yaml", "resources: [shared.yaml]"));
        git.run("submodule", "-q", "update", "--remote");
        Folders.write(folder.resolve("kustomization.yaml"), "resources: [vendor/base]");
        publish(app, git);
        app.configMap("shared").await(".data.release", "2");

        git.run("push", "-qf", "origin", plain + ":main");
        app.sync();
        app.awaitApplied(plain);
        assertThat(app.names(CONFIG_MAP)).contains("settings").doesNotContain("shared");
    }

    private static void publish(App app, Command git) {
        git.run("add", "--all");
        git.run("commit", "-qm", "Use the library");
        git.run("push", "-q");
        app.sync();
        app.awaitApplied(app.repo().tip("main"));
    }

    /** Adds a signed commit with the files of the newest one. */
    private static String signTip(App app, SshKeyPair key) {
        Command git = app.repo().bare().with("-c", "gpg.format=ssh", "-c", "user.signingKey=" + key.file());
        String signed = git.run("commit-tree", "-S", "-m", "Signed", "-p", "main", "main^{tree}")
                .strip();
        git.run("update-ref", "refs/heads/main", signed);
        return signed;
    }
}

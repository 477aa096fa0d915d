package dev.roundtrip.e2e.stories.source;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitea.Gitea;
import dev.roundtrip.e2e.gitea.Project;
import dev.roundtrip.e2e.gitserver.SshKeyPair;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import java.nio.file.Path;
import java.util.UUID;

/** A real Git host, with its own webhooks, deploy keys and branch protection. Polling is hourly, so it cannot help. */
class GiteaIT {
    @Story
    void overHttpItsWebhookDeploysAndItsProtectionIsReported(App app, Environment env) {
        Project project = Gitea.shared().project();
        String token = UUID.randomUUID().toString();
        app.createBesideGitSync(
                SECRET,
                secret(app.name(), "password", project.owner().password())
                        .with(".data.username", base64(project.owner().name()))
                        .with(".data.token", base64(token))
                        .with(".data.identity", base64(Gitea.shared().signer().privateKey())));
        project.protect("state");
        String first = push(app, project, "1");
        app.configure("state: {allowPublic: false}")
                .configure("{source: {url: '%s', secretRef: {name: %s}}, webhook: {secretRef: {name: %2$s}}}"
                        .formatted(project.httpUrl(), app.name()))
                .sync();
        app.awaitApplied(first);
        app.awaitFalse("Recorded", "PushFailed")
                .contains("declined: Not allowed to push to protected branch state. Let");

        project.addWebhook(env.controller().url("/webhook/github"), token);
        String second = push(app, project, "2");
        app.awaitApplied(second);

        project.unprotect("state");
        app.awaitTrue("Recorded");
        awaitRecorded(app, project, second);

        project.requireSignatures("state");
        String third = push(app, project, "3");
        app.awaitFalse("Recorded", "PushFailed").contains("unverified commit");
        app.configure("state: {signingKeyRef: {name: %s}, committer: {email: bot@acme.example}}".formatted(app.name()));
        awaitRecorded(app, project, third);
        assertThat(project.describe("state"))
                .as("the commit that was refused before")
                .contains("bot@acme.example", "BEGIN SSH SIGNATURE");
        app.awaitTrue("Recorded");
    }

    @Story
    @LongRun
    void overSshItsWebhookDeploysAndAKeyIsRotated(App app, Environment env) {
        Project project = Gitea.shared().project();
        Path folder = env.folder();
        SshKeyPair old = SshKeyPair.generate(folder.resolve("old"), "-t", "ed25519", "-a", "2", "-N", "open sesame");
        SshKeyPair fresh = SshKeyPair.generate(folder.resolve("fresh"), "-t", "ecdsa");
        Path hosts = Folders.write(
                folder.resolve("known_hosts"), Gitea.shared().knownHosts().getFirst());
        String token = UUID.randomUUID().toString();
        project.addDeployKey(old, false);
        String first = push(app, project, "1");

        Command.Result created = env.roundtrip()
                .with("create", app.name(), "--url", project.sshUrl(), "--target-namespace", app.namespace())
                .with("--identity-file", old.file().toString(), "--known-hosts-file", hosts.toString())
                .attempt("--password", "open sesame", "--webhook-token", token, "--interval", "1h", "--no-state");
        assertThat(created.exit()).as("%s", created).isZero();
        app.awaitApplied(first);

        // Otherwise the controller would ask port 443 of this machine, which is not the test's.
        app.gitSync().patchAs("kubectl-edit", "spec: {state: {enabled: true, allowPublic: true}}");
        app.awaitFalse("Recorded", "PushFailed").contains("may not push", "read-only");
        project.addDeployKey(fresh, true);
        env.kubectl()
                .with(
                        "patch",
                        "secret",
                        app.name() + "-git",
                        "-n",
                        app.gitSync().namespace())
                .run("-p", "data: {identity: %s, password: null}".formatted(base64(fresh.privateKey())));
        awaitRecorded(app, project, first);

        project.addWebhook(env.controller().url("/webhook/github"), token);
        String second = push(app, project, "2");
        app.awaitApplied(second);
        awaitRecorded(app, project, second);
        assertThat(env.controller().log()).doesNotContain("open sesame", "PRIVATE KEY");
    }

    private static String push(App app, Project project, String release) {
        String revision = app.repo().push(configMap("settings", release));
        app.repo().bare().run("push", "--quiet", project.httpUrlWithLogin(), "main");
        return revision;
    }

    private static void awaitRecorded(App app, Project project, String revision) {
        String file = "default/" + app.gitSync().namespace() + "/" + app.name() + "/sync.yaml";
        eventually(() -> {
            String recorded = app.status().at(".stateRevision");
            assertThat(recorded).isNotEmpty();
            assertThat(project.read(recorded, file)).contains(revision);
        });
    }
}

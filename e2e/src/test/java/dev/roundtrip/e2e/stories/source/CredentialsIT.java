package dev.roundtrip.e2e.stories.source;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import java.io.IOException;

/** Passwords, tokens and private CAs. Each fault heals without a restart and without a sync request. */
class CredentialsIT {
    @Story
    void aWrongPasswordHealsOnceTheSecretIsMended(App app) {
        app.repo()
                .hosted()
                .setPublicAccess(Access.NONE)
                .addUser("deployer", "planted-right-password", Access.READ_WRITE);
        Resource secret = login(app, "deployer", "planted-wrong-password");

        app.attempt(configMap("settings", "1"))
                .assertFalse("Fetched", "SourceUnavailable")
                .containsPattern("(?i)password|credentials(?!-)");

        secret.patchAs("kubectl-edit", "stringData: {password: planted-right-password}");

        app.awaitApplied(app.repo().tip("main"));
        app.awaitTrue("Fetched");
        app.state().awaitRevision(app.repo().tip("main"));
        app.assertNeverShown("planted-wrong-password", "planted-right-password");
    }

    @Story
    void aBearerTokenWorksOnceItsSecretExists(App app) {
        app.repo().hosted().setPublicAccess(Access.NONE).addToken("planted-bearer-token", Access.READ_WRITE);

        referToSecret(app)
                .attempt(configMap("settings", "1"))
                .assertFalse("Fetched", "SourceUnavailable")
                .contains("Secret", app.name());

        app.createBesideGitSync(SECRET, secret(app.name(), "bearerToken", "planted-bearer-token"));

        app.awaitApplied(app.repo().tip("main"));
        app.state().awaitRevision(app.repo().tip("main"));
        app.assertNeverShown("planted-bearer-token");
    }

    @Story
    @LongRun
    void aReadOnlyKeyDeploysAndRecordsOnceItMayPush(App app) {
        app.repo().hosted().setPublicAccess(Access.NONE).addUser("reader", "example-password", Access.READ_ONLY);
        login(app, "reader", "example-password");

        String revision = app.deploy(configMap("settings", "1"));

        app.awaitFalse("Recorded", "PushFailed").containsPattern("(?i)write|read-only|push access");
        app.awaitTrue("Ready");
        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        app.configMap("settings").await(".data.release", "1");

        app.repo().hosted().setPublicAccess(Access.NONE).addUser("reader", "example-password", Access.READ_WRITE);

        app.awaitTrue("Recorded");
        app.state().awaitRevision(revision);
        app.state().await("live", app.configMap("settings"), ".data.release", "1");
    }

    @Story
    @LongRun
    void aPrivateCaIsTrustedOnlyWhenGiven(Environment env) throws IOException {
        App app = env.appOverTls();
        app.attempt(configMap("settings", "1"))
                .assertFalse("Fetched", "SourceUnavailable")
                .contains("ca.crt");

        app.createBesideGitSync(SECRET, secret(app.name(), "ca.crt", app.repo().caPem()));
        referToSecret(app);

        app.awaitApplied(app.repo().tip("main"));
        app.state().awaitRevision(app.repo().tip("main"));
    }

    @Story
    void whatOneGitSyncFetchedIsNotLentToAnother(App owner, Environment env) {
        owner.repo().hosted().setPublicAccess(Access.NONE).addUser("deployer", "example-password", Access.READ_WRITE);
        login(owner, "deployer", "example-password");
        owner.deploy(configMap("settings", "1"));

        Status status = env.sibling(owner).sync();

        status.assertFalse("Fetched", "SourceUnavailable");
        assertThat(status.appliedRevision()).isEmpty();
    }

    private static Resource login(App app, String user, String password) {
        return referToSecret(app)
                .createBesideGitSync(
                        SECRET, secret(app.name(), "password", password).with(".data.username", base64(user)));
    }

    private static App referToSecret(App app) {
        return app.configure("source: {secretRef: {name: %s}}".formatted(app.name()));
    }
}

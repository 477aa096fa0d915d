package dev.roundtrip.e2e.stories.leaks;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;

/** Secrets are deployed like anything else, but their values are shown nowhere. */
class SecretsIT {
    @Story
    void stringDataIsFoldedIntoData(App app) {
        String name = "secret-stringdata-key-removed";
        Resource login = app.object(SECRET, "login");
        ObjectHistory gitSync = app.gitSync().watch();
        app.deploy(step(name, 1));
        String uid = login.uid();

        app.deploy(step(name, 2));
        assertThat(login.get().path("data").propertyNames()).containsExactly("user");

        app.deploy(step(name, 3));
        assertThat(login.at(".data.user")).isEqualTo(base64("example-other-user"));

        app.barrier();
        assertThat(login.uid()).isEqualTo(uid);
        assertThat(gitSync.states()).allMatch(state -> new Status(state).keptFields() == 0);
        app.state().assertOnlyDeploys();
        app.assertNeverShown("example-user", "example-old-token", "example-other-user");
    }

    @Story
    @LongRun
    void aValueIsRecordedAsADigestThatChangesWithIt(App app) {
        String file = "live/" + app.namespace() + "/secret/login.redacted";
        Resource login = app.object(SECRET, "login");
        app.deploy(secret("login", "password", "planted-first-value"));
        app.barrier();
        String digest = at(app.state().read(file), ".data.password");
        assertThat(digest).isNotEmpty();
        assertThat(app.state().files(""))
                .doesNotContain(StateFolder.path("live", login), StateFolder.path("desired", login));

        app.deploy(secret("login", "password", "planted-second-value"));
        eventually(
                () -> assertThat(at(app.state().read(file), ".data.password")).isNotIn(digest, ""));

        app.configure("fields: [{kind: Secret, policy: Revert}]").sync();
        app.kubectl("patch", "secret", "login", "-p", "stringData: {password: planted-manual-value}");
        login.await(".data.password", base64("planted-second-value"));
        app.state().awaitCommit("revert");

        app.assertNeverShown("planted-first-value", "planted-second-value", "planted-manual-value");
    }
}

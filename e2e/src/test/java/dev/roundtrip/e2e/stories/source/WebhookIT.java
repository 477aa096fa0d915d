package dev.roundtrip.e2e.stories.source;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.sandbox.Webhook;
import java.util.UUID;

/** GitHub's push webhook. */
class WebhookIT {
    @Story
    void onlyASignedDeliveryDeploys(App app, Environment env) {
        String token = UUID.randomUUID().toString();
        app.createBesideGitSync(SECRET, secret(app.name(), "token", token));
        String first = app.configure("webhook: {secretRef: {name: %s}}".formatted(app.name()))
                .deploy(configMap("settings", "1"));
        app.state().awaitRevision(first);
        String url = app.repo().url();
        String second = app.repo().push(configMap("settings", "2"));

        assertThat(new Webhook(env.controller(), "wrong-token").push(url, second))
                .isEqualTo(401);

        app.configMap("settings").patchAs("clock-operator", "data: {ticked: 'true'}");
        app.state().awaitCommit("operator");
        assertThat(app.status().appliedRevision()).isEqualTo(first);

        var webhook = new Webhook(env.controller(), token);
        assertThat(webhook.push(url, second)).isEqualTo(202);
        app.awaitApplied(second);

        String third = app.repo().push(configMap("settings", "3"));
        assertThat(webhook.pushAsForm(url.replaceAll("\\.git$", ""), third)).isEqualTo(202);
        app.awaitApplied(third);
        app.assertNeverShown(token);
    }

    @Story
    void aGitSyncWithoutATokenTakesNoDelivery(App app, Environment env) {
        String revision = app.deploy(configMap("settings", "1"));

        assertThat(new Webhook(env.controller(), "any-token").push(app.repo().url(), revision))
                .isEqualTo(401);
    }
}

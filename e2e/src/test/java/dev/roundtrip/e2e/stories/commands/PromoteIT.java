package dev.roundtrip.e2e.stories.commands;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Command.Result;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

class PromoteIT {
    private static final String WEB = """
            # The shop's front.
            kind: Deployment
            apiVersion: "apps/v1"
            metadata: {name: web}
            spec:
                replicas: 1
                selector: {matchLabels: &labels {app: web}}
                template:
                    metadata: {labels: *labels}
                    spec:
                        containers:
                          - name: app
                            image: 'shop:1'   # the updater moves this
            """;

    @Story
    void aPromotedFieldIsOneLineNoLongerKeptAndRestartsNoPod(App app, Environment env) {
        Resource web = app.deployment("web");
        app.configure("source: {path: shop}").deploy(file("shop/web.yaml", WEB));
        web.jsonPatchAs(
                "image-updater", "[{op: replace, path: /spec/template/spec/containers/0/image, value: 'shop:2'}]");
        eventually(() -> assertThat(app.status().keptFields()).isEqualTo(1));
        String generation = web.at(".metadata.generation");
        Path checkout = env.folder();
        app.repo().cloneTo("main", checkout);
        Command git = Sandbox.git(checkout, "Ada");

        assertThat(app.roundtrip("promote", "--path", checkout.toString(), "--dry-run")
                        .out())
                .contains("would edit shop/web.yaml");
        assertThat(git.run("status", "--short")).isEmpty();

        Result promote = app.roundtrip("promote", "--path", checkout.toString());

        assertThat(promote.out()).as("%s", promote).contains("edited shop/web.yaml", App.IMAGE, "shop:2");
        assertThat(promote.err()).doesNotContain("warning");
        assertThat(git.run("diff", "--numstat")).isEqualTo("1\t1\tshop/web.yaml\n");
        assertThat(checkout.resolve("shop/web.yaml")).hasContent(WEB.replace("shop:1", "shop:2"));

        git.run("commit", "--quiet", "--all", "--message=Take the new image");
        git.run("push", "--quiet", app.repo().hosted().path().toString(), "main");
        app.sync();

        assertThat(app.awaitApplied(app.repo().tip("main")).keptFields()).isZero();
        assertThat(web.at(".metadata.generation")).isEqualTo(generation);
    }

    @Story
    void uncommittedWorkSecretsAndSwitchesAreLeftAlone(App app, Environment env) throws IOException {
        app.deploy(file("web.yaml", WEB), configMap("settings", "1"), secret("login", "user", "shop"));
        app.deployment("web").patchAs("tuner", "spec: {replicas: 4, paused: true}");
        app.object(Kind.SECRET, "login").patchAs("tuner", "data: {key: %s}".formatted(base64("rotated-key")));
        app.roundtrip("hold", "configmap/settings", "--for", "1h");
        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        app.barrier();
        Path checkout = env.folder();
        app.repo().cloneTo("main", checkout);
        Command git = Sandbox.git(checkout, "Ada");
        Files.writeString(checkout.resolve("web.yaml"), WEB + "# half done\n");

        Result refused = app.roundtrip("promote", "--path", checkout.toString());

        assertThat(refused.exit()).isEqualTo(1);
        assertThat(refused.err()).contains("uncommitted changes in web.yaml");
        assertThat(git.run("diff", "--numstat")).isEqualTo("1\t0\tweb.yaml\n");

        git.run("checkout", "web.yaml");
        Result promote = app.roundtrip("promote", "--path", checkout.toString());

        assertThat(git.run("diff", "--numstat")).isEqualTo("1\t1\tsettings.yaml\n1\t1\tweb.yaml\n");
        assertThat(promote.out()).contains(".spec.replicas = 4", "hotfix");
        assertThat(promote.err())
                .contains("secret", ".spec.paused is not promoted")
                .doesNotContain("warning");
        assertThat(promote.out() + promote.err()).doesNotContain("rotated-key", base64("rotated-key"));

        Result comment = app.roundtrip("diff", "--path", checkout.toString(), "-o", "markdown");

        assertThat(comment.out()).as("%s", comment).startsWith("### Roundtrip").contains("`.spec.paused`: `true`");

        Files.writeString(checkout.resolve("web.yaml"), "kind: [");
        Result broken = app.roundtrip("diff", "--path", checkout.toString(), "-o", "markdown");

        assertThat(broken.exit()).isEqualTo(2);
        assertThat(broken.out()).contains("This cannot be previewed", "```text\nweb.yaml");
    }
}

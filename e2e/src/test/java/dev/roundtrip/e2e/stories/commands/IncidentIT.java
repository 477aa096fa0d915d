package dev.roundtrip.e2e.stories.commands;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;

/** Types the commands of docs/incidents.md, in their order. */
@LongRun
class IncidentIT {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sh\n(.*?)^```$");

    @Story
    void aHotFixIsHeldPromotedAndRolledBack(App app, Environment env) throws IOException {
        Resource web = app.deployment("web");
        app.kubelet();
        app.state().awaitRevision(app.deploy(deployment("web", "shop:1", 1)));
        Command bash = bashInCheckout(app, env);
        Iterator<String> page = BLOCK.matcher(Files.readString(Path.of("../docs/incidents.md")))
                .results()
                .map(block -> block.group(1)
                        .replaceAll("(roundtrip \\w+) shop", "$1 " + app.name())
                        .replace("-n shop", "-n " + app.namespace()))
                .iterator();

        assertThat(bash.run(page.next())).as("look").contains("Shop Team");

        bash.run(page.next());
        app.state().await("live", web, IMAGE, "shop:hotfix");
        assertThat(app.sync().at(".holds")).contains("web");
        String template = web.at(".spec.template");

        bash.run(page.next());
        assertThat(app.status().appliedRevision()).isEqualTo(app.repo().tip("main"));
        app.gitSync().await(".status.holds", "");
        assertThat(web.at(".spec.template")).isEqualTo(template).contains("shop:hotfix");

        bash.run(page.next());
        assertThat(web.at(IMAGE)).as("as soon as rollback has ended").isEqualTo("shop:1");

        bash.run(page.next());
        assertThat(web.at(IMAGE)).as("as soon as resume has ended").isEqualTo("shop:hotfix");
        assertThat(page).isExhausted();
    }

    private static Command bashInCheckout(App app, Environment env) {
        Path checkout = env.folder();
        app.repo().cloneTo("main", checkout);
        Command git = Sandbox.git(checkout, "Ada");
        git.run("config", "user.name", "Ada");
        git.run("config", "user.email", "ada@example.org");
        return new Command(List.of("bash", "-ec"), git.environment(), checkout, "")
                .env("KUBECONFIG", env.cluster().kubeconfig().toString())
                .env("KUBECACHEDIR", env.folder().toString())
                .env("XDG_CACHE_HOME", env.folder().toString())
                .env("PATH", ControllerProcess.launcher().getParent() + ":" + System.getenv("PATH"));
    }
}

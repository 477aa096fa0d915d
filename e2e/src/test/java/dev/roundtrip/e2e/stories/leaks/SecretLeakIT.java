package dev.roundtrip.e2e.stories.leaks;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.caseFolder;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SECRET;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Command.Result;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Secret values in annotations, diffs and errors. */
class SecretLeakIT {
    private static final String CASE = "secret-values-leak";
    private static final String[] PLANTED = {
        "marker-old-4417", "marker-new-9026", "marker-hand-3381", "73519428", "marker-star-6650"
    };

    @Story
    void noValueIsShownAnywhereEvenWhenTheServerQuotesIt(App app) {
        Resource login = app.object(SECRET, "login");
        ObjectHistory statuses = app.gitSync().watch();
        StateFolder state = app.state();
        String live = "live/" + app.namespace() + "/secret/login.redacted";
        app.kubectl("apply", "-f", caseFolder(CASE, "before").toString());

        state.awaitRevision(app.deploy(step(CASE, 1)));
        assertThat(login.at(".data.password")).isEqualTo(base64("marker-new-9026"));
        assertThat(state.files(""))
                .contains(live, live.replace("live/", "desired/"))
                .noneMatch(path -> path.endsWith("login.yaml"));
        String digest = at(state.read(live), ".data.password");

        app.configure("fields: [{kind: Secret, manager: kubectl-patch, policy: Revert}]")
                .sync();
        app.kubectl("patch", "secret", "login", "-p", "stringData: {password: marker-hand-3381}");
        Commit undo = state.awaitCommit("revert");
        assertThat(at(yaml(state.text(state.awaitCommit("manual").hash(), live)), ".data.password"))
                .startsWith("redacted:")
                .isNotEqualTo(digest);
        assertThat(at(yaml(state.text(undo.hash(), live)), ".data.password")).isEqualTo(digest);
        assertThat(login.at(".data.password")).isEqualTo(base64("marker-new-9026"));

        List<Result> diffs = Stream.of("before", "2", "3")
                .map(step ->
                        app.roundtrip("diff", "--path", caseFolder(CASE, step).toString()))
                .toList();
        assertThat(diffs).extracting(Result::exit).containsExactly(1, 2, 2);

        JsonNode unchanged = login.get().path("data");
        app.attempt(step(CASE, 2))
                .assertFalse("Applied", "ApplyFailed")
                .contains("Secret " + app.namespace() + "/login", "pin")
                .containsIgnoringCase("quote");
        app.attempt(step(CASE, 3))
                .assertFalse("Applied", "RenderFailed")
                .contains("login.yaml")
                .containsIgnoringCase("quote");
        assertThat(login.get().path("data")).isEqualTo(unchanged);

        eventually(() -> assertThat(app.events()).anyMatch(event -> event.contains("RenderFailed")));
        app.assertNeverShown(PLANTED);
        assertThat(diffs.toString() + statuses.states())
                .doesNotContain(PLANTED)
                .doesNotContain(Stream.of(PLANTED).map(Values::base64).toList());
    }

    @Story
    void aRefusalThatQuotesTheSecretIsMasked(App app, Environment env) {
        String name = env.uniqueName();
        Command kubectl = env.kubectl().reading("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %1$s}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %2$s}}
                    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [secrets]}]
                  validations:
                  - expression: "!has(object.data) || !has(object.data.weak)"
                    messageExpression: "'too weak: ' + string(object.data.weak) + ' beside ' + string(object.data.password)"
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %1$s}
                spec: {policyName: %1$s, validationActions: [Deny]}
                """.formatted(name, app.namespace()));
        Fixture login = secret("login", "password", "planted-accepted");
        Fixture weak = login.with(".data.weak", base64("planted-refused"));
        app.deploy(login);
        kubectl.run("create", "-f", "-");
        env.onCleanup(() -> kubectl.run("delete", "-f", "-"));
        eventually(() -> assertThat(env.kubectl()
                        .reading(weak.yaml())
                        .attempt("replace", "--dry-run=server", "-n", app.namespace(), "-f", "-")
                        .err())
                .as("the server's own words")
                .containsAnyOf("planted-refused", base64("planted-refused")));

        app.attempt(weak).assertFalse("Applied", "ApplyFailed").contains("too weak: redacted:");

        eventually(() -> assertThat(app.events()).anyMatch(event -> event.contains("too weak")));
        app.state().awaitCommit("deploy");
        app.assertNeverShown("planted-accepted", "planted-refused");
        assertThat(app.roundtripProcess("diff").toString())
                .contains("exit 2", "too weak")
                .doesNotContain("planted", base64("planted-refused"), base64("planted-accepted"));
    }
}

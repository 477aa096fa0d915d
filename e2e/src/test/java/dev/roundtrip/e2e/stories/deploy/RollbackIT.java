package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Charts.shop;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitea.Gitea;
import dev.roundtrip.e2e.gitea.Publisher;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command.Result;
import java.io.IOException;
import java.nio.file.Path;

class RollbackIT {
    private static final String RELEASE = ".data.release";
    private static final String PIN = ".spec.rollback.commit";

    @SoloStory
    @LongRun
    void aRollbackHoldsThroughPushesAForcePushAndARestartUntilResume(App app, Environment env) {
        Resource settings = app.configMap("settings");
        String good = app.deploy(configMap("settings", "good"));
        app.deploy(configMap("settings", "bad"), configMap("extra", "1"));
        app.deploy(file("README.md", "Renders the same"));
        ObjectHistory history = settings.watch();

        Result rollback = app.roundtrip("rollback");

        assertThat(rollback.out()).as("%s", rollback).contains("is rolled back to " + good.substring(0, 7));
        app.configMap("extra").awaitGone();
        String fixed = app.repo().push(configMap("settings", "fixed"));
        assertThat(app.sync().condition("Ready").message()).contains("rolled back");
        app.repo().bare().run("branch", "earlier", good);
        String rewritten = app.repo()
                .bare()
                .run("commit-tree", "-m", "Rewritten", fixed + "^{tree}")
                .strip();
        app.repo().bare().run("update-ref", "refs/heads/main", rewritten);

        env.controller().restart();

        app.sync().assertTrue("Fetched");
        app.awaitApplied(good);
        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        settings.await(RELEASE, "good");
        assertThat(app.roundtrip("status").out()).contains("Rollback: pinned to " + good.substring(0, 7));

        assertThat(app.roundtrip("resume").out()).contains("no longer pinned");

        app.awaitApplied(rewritten);
        eventually(() -> assertThat(history.values(RELEASE)).containsExactly("bad", "good", "hotfix", "good", "fixed"));
    }

    @Story
    void aCommitThatWasRefusedAndRevertedIsNothingToGoBackTo(App app) {
        app.deploy(configMap("settings", "1"));
        app.attempt(configMap("settings", "1").with(".data[\"not a key\"]", "x"))
                .assertFalse("Applied", "ApplyFailed");
        String reverted = app.deploy(configMap("settings", "1"));
        app.deploy(configMap("settings", "bad"));
        app.roundtrip("suspend");

        assertThat(app.roundtrip("rollback").err()).contains("--unsuspend");
        assertThat(app.roundtrip("rollback", "--unsuspend").exit()).isZero();

        app.awaitApplied(reverted);
        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("1");
    }

    @Story
    @LongRun
    void aCommitThatWasAppliedInPartGoesBackToTheLastCompleteOne(App app, App other) {
        other.deploy(configMap("theirs", "1"));
        app.deploy(configMap("settings", "1"));
        String complete = app.deploy(configMap("settings", "2"), configMap("extra", "1"));
        Status stuck = app.attempt(
                configMap("settings", "bad"), configMap("theirs", "2").with(".metadata.namespace", other.namespace()));
        stuck.assertFalse("Applied", "OwnedByOther");
        assertThat(stuck.at(".unappliedRevision")).isEqualTo(app.repo().tip("main"));

        app.roundtrip("rollback");

        assertThat(app.awaitApplied(complete).at(".unappliedRevision")).isEmpty();
        assertThat(app.configMap("extra").exists()).isTrue();
    }

    @Story
    void aWrongRevisionPinsNothing(App app) {
        String broken = app.repo().push(file("settings.yaml", "kind: ["));
        String good = app.deploy(configMap("settings", "1"));
        app.state().awaitRevision(good);

        assertThat(app.roundtrip("rollback", "0123abc").err()).contains("has no commit, tag or branch 0123abc");
        assertThat(app.roundtrip("rollback", app.repo().tip("state")).err()).contains("is on the state branch");
        Result unfit = app.roundtrip("rollback", broken.substring(0, 7));

        assertThat(unfit.exit()).isEqualTo(1);
        assertThat(unfit.err()).contains("cannot be deployed", "settings.yaml");
        assertThat(app.gitSync().get().path("spec").has("rollback")).isFalse();
        app.awaitApplied(good);
    }

    @Story
    @LongRun
    void neitherAParentNorADependencyStandsInTheWay(App app, Environment env) {
        App platform = env.sibling(app).configure("source: {path: platform}");
        App parent = env.app();
        platform.deploy(configMap("platform", "1").under("platform"));
        app.configure("{source: {path: shop}, dependsOn: [{name: %s}]}".formatted(platform.name()));
        String good = platform.deploy(configMap("settings", "good").under("shop"));
        app.sync();
        app.awaitApplied(good);
        Fixture child = object(Kind.GIT_SYNC, app.name(), "{}")
                .with(".metadata.namespace", app.gitSync().namespace())
                .with(".spec.source.url", app.repo().url());
        parent.deploy(child);
        String bad = platform.deploy(configMap("settings", "bad").under("shop"));
        app.sync();
        app.awaitApplied(bad);

        assertThat(app.roundtrip("rollback").exit()).isZero();
        parent.deploy(child.with(".spec.timeout", "4m"));
        parent.barrier();

        assertThat(app.gitSync().at(PIN)).isEqualTo(good);
        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("good");
        assertThat(app.roundtrip("get").out()).contains(good.substring(0, 7) + " (pinned)");

        app.roundtrip("resume");
        parent.barrier();

        app.awaitApplied(bad);
    }

    @Story
    @LongRun
    void aChartGoesBackToTheVersionThatRanBefore(App app, Environment env) throws IOException {
        Publisher publisher = Gitea.shared().publicUser();
        Path chart = env.folder();
        shop("0.0.0").apply(chart);
        publisher.publish(chart, "1.0.0");
        app.configure("helm: {chart: {repository: '%s', name: shop, version: 1.x}}".formatted(publisher.repository()))
                .deploy(file("README.md", "The shop"));
        publisher.publish(chart, "1.1.0");
        assertThat(app.sync().at(".chartVersion")).isEqualTo("1.1.0");

        assertThat(app.roundtrip("rollback").out()).contains("with chart 1.0.0");

        assertThat(app.sync().at(".chartVersion")).isEqualTo("1.0.0");
        assertThat(app.deployment("web").at(IMAGE)).isEqualTo("shop:1.0.0");
        assertThat(app.roundtrip("log", "--revisions").out())
                .containsPattern("(?s)1\\.0\\.0 +\\S+ +rollback.*1\\.1\\.0 +\\S+ +deploy.*1\\.0\\.0 +\\S+ +deploy");

        publisher.publish(chart, "0.9.0");
        assertThat(app.roundtrip("rollback", "--chart-version", "0.9.0").out()).contains("with chart 0.9.0");
        assertThat(app.deployment("web").at(IMAGE))
                .as("a named version need not have run, nor be in the spec's range")
                .isEqualTo("shop:0.9.0");
    }
}

package dev.roundtrip.e2e.stories.source;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.incompressible;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Which commit is deployed, and how the controller learns of it. */
class SourceIT {
    private static final String RELEASE = ".data.release";

    @Story
    void pollingFindsAPushUnasked(App app) {
        app.configure("source: {interval: 1s}").deploy(configMap("settings", "1"));

        app.awaitApplied(app.repo().push(configMap("settings", "2")));

        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("2");
    }

    @Story
    @LongRun
    void aCacheThatIsDamagedAfterAFetchIsFetchedAgainUnasked(App app, Environment env) throws IOException {
        // Large enough to lie beyond the part of the pack that the first render brings into memory.
        Fixture later = incompressible("later", 200_000);
        String revision = app.configure("source: {path: first}")
                .deploy(configMap("settings", "1").under("first"), later.under("second"));
        try (Stream<Path> caches = Files.list(env.controller().dataFolder().resolve("sources"))) {
            Path cache = caches.filter(each -> Files.exists(each.resolve("refs/kept/" + revision)))
                    .findFirst()
                    .orElseThrow();
            for (File pack : cache.resolve("objects/pack").toFile().listFiles()) {
                pack.setWritable(true);
                Files.write(pack.toPath(), new byte[0]);
            }
        }
        int downloads = app.repo().hosted().downloads();

        app.configure("source: {path: second}");

        // Each edit triggers another attempt, as events from other GitSyncs do. None of them may postpone the fetch.
        var minutes = new AtomicInteger(10);
        eventually(() -> {
            app.configure("timeout: %dm".formatted(minutes.incrementAndGet()));
            assertThat(app.repo().hosted().downloads()).isGreaterThan(downloads);
        });
        app.configMap("later").await(RELEASE, "1");
    }

    @Story
    @LongRun
    void aBranchIsFollowed(App app) {
        String stable = app.repo().push(configMap("settings", "stable"));
        app.repo().bare().run("branch", "stable", stable);
        String next = app.repo().push(configMap("settings", "next"));

        app.configure("source: {branch: stable}").sync();
        app.awaitApplied(stable);

        app.repo().bare().run("branch", "--force", "stable", next);
        app.sync();
        app.awaitApplied(next);
    }

    @Story
    @LongRun
    void anAnnotatedTagDeploysItsCommit(App app) {
        String tagged = app.repo().push(configMap("settings", "tagged"));
        app.repo().tag("approved");
        app.repo().push(configMap("settings", "later"));

        app.configure("source: {tag: approved}").sync();

        app.awaitApplied(tagged);
        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("tagged");
    }

    @Story
    void aRangeFollowsItsHighestRelease(App app) {
        Stream.of("v1.10.0", "v1.9.0", "v2.0.0", "v1.11.0-rc.1").forEach(version -> release(app, version));

        app.configure("source: {semver: 1.x}").sync();
        app.configMap("settings").await(RELEASE, "v1.10.0");

        String next = release(app, "v1.11.0");
        app.sync();
        app.awaitApplied(next);
    }

    @Story
    @LongRun
    void aCommitIsPinned(App app) {
        String pinned = app.repo().push(configMap("settings", "pinned"));
        app.repo().push(configMap("settings", "later"));

        app.configure("source: {commit: '%s'}".formatted(pinned)).sync();

        app.awaitApplied(pinned);
        assertThat(app.configMap("settings").at(RELEASE)).isEqualTo("pinned");
    }

    @Story
    void aWrongUrlHealsOnceMended(App app) {
        String wrong = app.repo().url().replace(app.name(), "no-such-repository");

        Status status = app.configure("source: {url: '%s'}".formatted(wrong)).attempt(configMap("settings", "1"));

        status.assertFalse("Fetched", "SourceUnavailable")
                .contains("no-such-repository")
                .containsIgnoringCase("url");
        assertThat(status.condition("Ready").isTrue()).isFalse();

        app.configure("source: {url: '%s'}".formatted(app.repo().url()));
        app.awaitApplied(app.repo().tip("main"));
        app.awaitTrue("Fetched");
        app.state().awaitRevision(app.repo().tip("main"));
    }

    @Story
    @LongRun
    void aMissingBranchHealsOnceItIsPushed(App app) {
        app.configure("source: {branch: release-7}")
                .attempt(configMap("settings", "1"))
                .assertFalse("Fetched", "SourceUnavailable")
                .contains("release-7", "branch");

        app.repo().bare().run("branch", "release-7", "main");

        app.awaitApplied(app.repo().tip("main"));
        app.awaitTrue("Fetched");
    }

    @Story
    void aHangingServerHoldsUpNothingElse(App stuck, App other) {
        stuck.deploy(configMap("settings", "1"));
        String next = stuck.repo().push(configMap("settings", "2"));
        stuck.repo().hosted().setHanging(true);
        String token = stuck.requestSync();

        other.state().awaitRevision(other.deploy(configMap("settings", "1")));
        stuck.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        stuck.configMap("settings").await(RELEASE, "1");
        assertThat(stuck.status().at(".lastHandledSync"))
                .as("the fetch still hangs")
                .isNotEqualTo(token);

        stuck.repo().hosted().setHanging(false);
        stuck.awaitApplied(next);
    }

    private static String release(App app, String version) {
        String revision = app.repo().push(configMap("settings", version));
        app.repo().tag(version);
        return revision;
    }
}

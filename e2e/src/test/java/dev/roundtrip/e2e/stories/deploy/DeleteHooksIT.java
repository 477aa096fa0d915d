package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Charts.shop;
import static dev.roundtrip.e2e.harness.fixtures.Charts.template;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Jobs.helmHook;
import static dev.roundtrip.e2e.harness.fixtures.Kind.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.kubelet.Kubelet;

/** The hooks that run when a GitSync is deleted. */
class DeleteHooksIT {
    @Story
    void helmsHooksRunAroundTheRemovalOfAnApp(App app) {
        Kubelet kubelet = app.kubelet().hold("drain");
        app.configure("deletionPolicy: Delete")
                .deploy(
                        shop("1.0.0"),
                        template(helmHook("drain", "pre-delete")),
                        template(helmHook("sweep", "post-delete")));
        assertThat(app.names(JOB)).isEmpty();

        app.gitSync().delete();

        eventually(() -> assertThat(kubelet.images()).contains("drain"));
        assertThat(app.deployment("web").at(".metadata.deletionTimestamp")).isEmpty();

        kubelet.release("drain");

        app.gitSync().awaitGone();
        app.deployment("web").awaitGone();
        assertThat(kubelet.images()).containsOnlyOnce("drain", "sweep");
    }

    @Story
    void anOrphanedAppRunsNoDeleteHook(App app) {
        app.deploy(shop("1.0.0"), template(helmHook("drain", "pre-delete")));

        app.gitSync().delete();
        app.gitSync().awaitGone();

        assertThat(app.names(JOB)).isEmpty();
    }

    @Story
    @LongRun
    void aFailedDeleteHookCanBeRetried(App app) {
        Kubelet kubelet = app.kubelet().fail("drain");
        app.configure("deletionPolicy: Delete").deploy(configMap("settings", "1"), helmHook("drain", "pre-delete"));
        app.gitSync().delete();
        eventually(() -> app.status().assertFalse("Applied", "ApplyFailed").contains("--retry-hooks"));
        kubelet.release("drain");

        app.roundtrip("sync", "--retry-hooks");

        app.gitSync().awaitGone();
        assertThat(kubelet.images()).containsExactly("drain", "drain");
    }
}

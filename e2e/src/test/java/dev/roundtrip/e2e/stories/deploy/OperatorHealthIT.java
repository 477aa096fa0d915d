package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;

/** The health of other projects' kinds reaches the GitSync and {@code sync --wait}. The stories play their controllers. */
class OperatorHealthIT {

    @Story
    void syncWaitFailsWithAnAckResourcesOwnMessage(App app, Environment env) {
        Resource bucket = deploy(app, Kind.namespaced(env.uniqueName() + ".services.k8s.aws/v1alpha1", "Bucket"), "{}");
        bucket.patchStatus("{conditions: [{type: ACK.Recoverable, status: 'True', message: SlowDown}]}");
        eventually(() -> app.status().assertFalse("Ready", "Progressing").contains("SlowDown"));

        bucket.patchStatus("{conditions: [{type: ACK.Terminal, status: 'True', message: InvalidBucketName}]}");
        app.awaitFalse("Ready", "Degraded");
        Command.Result failed = app.roundtrip("sync", "--wait");

        assertThat(failed.exit()).isEqualTo(1);
        assertThat(failed.err()).contains(bucket.name(), "InvalidBucketName");

        bucket.patchStatus("{conditions: [{type: ACK.ResourceSynced, status: 'True'}]}");
        app.awaitTrue("Ready");
    }

    /** Deploys an object beside its CRD. With no status yet, it must not count as healthy. */
    private static Resource deploy(App app, Kind kind, String body) {
        app.deploy(crd(kind), object(kind, "orders", body));
        eventually(() -> app.status().assertFalse("Healthy", "Progressing").contains("orders"));
        return app.object(kind, "orders");
    }
}

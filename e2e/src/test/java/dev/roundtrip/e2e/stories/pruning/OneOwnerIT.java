package dev.roundtrip.e2e.stories.pruning;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.GIT_SYNC;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import java.util.function.Consumer;

/** An object belongs to one GitSync at a time. */
class OneOwnerIT {
    private static final String MOVED = "prune-moved-between-apps";

    @Story
    void anObjectThatTwoDeclareStaysWithTheFirst(App first, App second) {
        first.deploy(configMap("settings", "first"));
        Resource settings = first.configMap("settings");
        ObjectHistory history = settings.watch();

        second.configure("{targetNamespace: %s, deletionPolicy: Delete}".formatted(first.namespace()))
                .attempt(configMap("settings", "second"), configMap("own", "1"))
                .assertFalse("Applied", "OwnedByOther")
                .contains("settings", first.name());

        second.deploy(without("settings.yaml"));
        second.gitSync().delete();
        second.gitSync().awaitGone();

        first.sync().assertTrue("Applied");
        assertThat(history.values(".data.release")).containsExactly("first");
        assertThat(history.deletions()).isZero();
    }

    @Story
    @LongRun
    void anObjectMovesWhenBothFetchAtOnce(App shop, Environment env) {
        move(shop, env, platform -> {
            shop.requestSync();
            platform.requestSync();
        });
    }

    @Story
    void anObjectMovesWhenTheGiverFetchesFirst(App shop, Environment env) {
        move(shop, env, platform -> {
            int downloads = shop.repo().hosted().downloads();
            shop.requestSync();
            eventually(() -> assertThat(shop.repo().hosted().downloads()).isGreaterThan(downloads));
            // The giver may wait for the receiver, so its sync is no barrier. Recording a change gives it time to prune
            // wrongly.
            platform.configMap("platform").patchAs("clock-operator", "data: {ticked: 'true'}");
            platform.state().awaitCommit("operator");
            platform.requestSync();
        });
    }

    @Story
    @LongRun
    void anObjectMovesWhenTheReceiverFetchesFirst(App shop, Environment env) {
        move(shop, env, platform -> {
            platform.sync();
            shop.requestSync();
        });
    }

    @Story
    @LongRun
    void aGitSyncMayDeployAGitSync(App parent, App child, Environment env) {
        child.repo().push(configMap("settings", "1"));

        parent.deploy(object(GIT_SYNC, child.name(), "{}")
                .with(".metadata.namespace", child.gitSync().namespace())
                .with(".spec.source.url", child.repo().url())
                .with(".spec.targetNamespace", child.namespace()));
        env.onCleanup(() -> {
            parent.gitSync().delete();
            parent.gitSync().awaitGone();
        });

        child.configMap("settings").await(".data.release", "1");
        parent.awaitTrue("Ready");
    }

    @Story
    void whatWasHeldBackAlsoWaitsForAGitSyncThatMayBeReceivingIt(App shop, Environment env) {
        App platform = env.sibling(shop).configure("source: {path: platform}");
        shop.configure("{source: {path: shop}, prune: false}")
                .deploy(
                        configMap("shop", "1").under("shop"),
                        configMap("gateway", "1").under("shop"),
                        configMap("platform", "1").under("platform"));
        platform.sync();
        shop.deploy(without("shop/gateway.yaml"));
        platform.attempt(configMap("gateway", "1").under("platform"), Edit.file("platform/broken.yaml", "kind: ["))
                .assertFalse("Applied", "RenderFailed");
        shop.awaitApplied(shop.repo().tip("main"));

        shop.configure("prune: true");

        eventually(() -> assertThat(shop.status().notices()).anyMatch(notice -> notice.contains("Pruning waits")));
        assertThat(shop.configMap("gateway").exists()).isTrue();
    }

    private static void move(App shop, Environment env, Consumer<App> fetch) {
        App platform = env.sibling(shop).configure("source: {path: platform}");
        Resource gateway = shop.service("gateway");
        ObjectHistory history = gateway.watch();
        String first =
                shop.configure("{source: {path: shop}, deletionPolicy: Delete}").deploy(step(MOVED, 1));
        platform.sync();
        platform.awaitApplied(first);
        shop.state().await("live", gateway, ".spec.clusterIP", gateway.at(".spec.clusterIP"));

        String second = shop.repo().push(step(MOVED, 2));
        fetch.accept(platform);

        shop.awaitApplied(second);
        platform.awaitApplied(second);
        assertThat(yaml(gateway.at(".spec.ports")).findValuesAsString("name")).containsExactly("http");
        platform.state().await("live", gateway, ".spec.clusterIP", gateway.at(".spec.clusterIP"));
        eventually(() -> assertThat(shop.state().files("")).noneMatch(path -> path.endsWith("/gateway.yaml")));

        shop.gitSync().delete();
        shop.gitSync().awaitGone();

        assertThat(shop.configMap("shop").exists()).isFalse();
        assertThat(history.deletions()).isZero();
        assertThat(history.values(".metadata.uid")).hasSize(1);
        assertThat(history.values(".spec.clusterIP")).hasSize(1);
    }
}

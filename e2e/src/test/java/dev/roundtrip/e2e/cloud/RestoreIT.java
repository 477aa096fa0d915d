package dev.roundtrip.e2e.cloud;

import static dev.roundtrip.e2e.cloud.Example.EXTERNAL_NAME;
import static dev.roundtrip.e2e.cloud.Operators.DATABASE;
import static dev.roundtrip.e2e.cloud.Operators.DB_INSTANCE;
import static dev.roundtrip.e2e.cloud.Operators.SUBNET_GROUP;
import static dev.roundtrip.e2e.cloud.Operators.VPC;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Three apps lose their cluster and are restored to a new one, each in its own way. It is one story, since a second
 * cluster is slow to start.
 */
class RestoreIT {
    private static final String CASE = "crossplane-external-name";
    private static final Kind NETWORK = Kind.namespaced("cloud.example.test/v1", "Network");
    private static final String SUBNET_ID = ".spec.forProvider.subnets[0].id";
    private static final String TENANCY = ".spec.forProvider.tenancy";

    private final Cloud cloud = new Cloud();

    @SoloStory
    @LongRun
    void aLostClusterIsRebuiltWithNoDuplicateAndThenStandsBack(App shop, App careful, App network, Environment env)
            throws IOException {
        Map<String, String> identifiers = runTheExample(shop, env);
        runAClaimAndAVpc(careful, env);
        runANetwork(network);
        assertThat(cloud.made()).isEqualTo(5);
        Environment fresh = env.secondCluster();
        App newShop = Example.configure(fresh.copyOf(shop));

        env.controller().restart(() -> {
            App newCareful = fresh.copyOf(careful);
            App newNetwork = fresh.copyOf(network);
            restoreAtOnce(newShop, fresh, identifiers);
            refuseThenRestore(newCareful, fresh);
            restoreTheNetwork(newNetwork);
        });
        assertThat(cloud.made()).isEqualTo(5);

        // The old shop's spec says Restore, which must not win the folder back.
        shop.awaitFalse("Recorded", "OtherCluster").contains("taken over", "stopped recording");
        careful.awaitFalse("Recorded", "OtherCluster").contains("taken over");
        List<Commit> before = shop.state().log();
        shop.configure("state: {takeover: Overwrite}");
        shop.deployment("web").patchAs("kube-controller-manager", "spec: {replicas: 3}");
        shop.sync().assertFalse("Recorded", "OtherCluster");
        newShop.barrier();
        assertThat(shop.state().touchedSince(before)).noneMatch(path -> path.contains("deployment.apps"));
        shop.state().await("live", shop.deployment("web"), ".spec.replicas", 6);
    }

    private Map<String, String> runTheExample(App shop, Environment env) throws IOException {
        Operators.start(env, shop, cloud);
        shop.kubelet();
        Example.configure(shop).configure("state: {takeover: Refuse}").deploy(Example.FILES);
        shop.deployment("web").patchAs("kube-controller-manager", "spec: {replicas: 6}");
        shop.state().await("live", shop.deployment("web"), ".spec.replicas", 6);
        awaitRecorded(shop, 6);
        shop.configure("state: {takeover: Restore}").sync();
        return identifiers(shop);
    }

    private void restoreAtOnce(App shop, Environment fresh, Map<String, String> identifiers) {
        Operators.start(fresh, shop, cloud);
        shop.kubelet();
        ObjectHistory web = shop.deployment("web").watch();

        shop.configure("suspend: true").sync();
        shop.awaitFalse("Recorded", "OtherCluster").contains("being restored from");
        assertThat(shop.roundtrip("diff").out()).contains("replicas: 6").contains(identifiers.values());
        assertThat(shop.names(VPC)).isEmpty();
        shop.configure("suspend: false");

        shop.awaitTrue("Ready");
        assertThat(web.values(".spec.replicas")).containsExactly("6");
        assertThat(identifiers(shop)).isEqualTo(identifiers);
        assertThat(Example.composed(shop, DB_INSTANCE).at(".metadata.ownerReferences[0].uid"))
                .isEqualTo(shop.object(DATABASE, "orders").uid());
        awaitTakenOver(shop, fresh);
        awaitRecorded(shop, 6);
    }

    private void runAClaimAndAVpc(App app, Environment env) {
        Operators.start(env, app, cloud);
        Operators.startForClaims(env, app, cloud);
        app.deploy(
                object(Operators.claim(app), "sessions", "spec: {region: eu-west-1, storageGB: 1}"),
                object(VPC, "main", "spec: {cidrBlocks: [10.1.0.0/16]}"));
        app.barrier();
        awaitRecorded(app, 5);
    }

    private void refuseThenRestore(App app, Environment fresh) {
        Operators.start(fresh, app, cloud);
        Operators.startForClaims(fresh, app, cloud);
        String record = app.repo().tip("state");

        app.sync().assertFalse("Applied", "AwaitingTakeover").contains("Cache", "VPC", "spec.state.takeover");
        app.awaitFalse("Recorded", "OtherCluster").contains("Restore");
        Command.Result diff = app.roundtrip("diff");

        assertThat(app.configMap("barrier").exists()).isTrue();
        assertThat(app.names(VPC)).isEmpty();
        assertThat(app.names(Operators.claim(app))).isEmpty();
        assertThat(app.repo().tip("state")).isEqualTo(record);
        assertThat(diff.exit()).as(diff.toString()).isEqualTo(1);
        assertThat(diff.err()).contains("takeover: Restore");
        assertThat(diff.out())
                .contains("kind: XCache", "external-name: cachenode-", "adoption-fields", "instanceTenancy: default")
                .doesNotContain("finalizer", "ownerReferences", "external-create");

        app.configure("state: {takeover: Restore}");

        app.awaitTrue("Ready");
        awaitTakenOver(app, fresh);
        assertThat(diff.out()).contains(app.object(VPC, "main").at(".status.vpcID"));
    }

    private static void runANetwork(App app) throws IOException {
        Resource network = app.object(NETWORK, "main");
        app.deploy(step(CASE, 1));
        network.patchAs("provider", Files.readString(Edit.caseFolder(CASE, "provider.yaml")));

        app.state().awaitRevision(app.deploy(step(CASE, 2)));

        assertThat(network.at(".spec.forProvider.mtu")).isEqualTo("9000");
        assertThat(network.at(".metadata.finalizers")).contains("crossplane.io");
        assertHasIdentity(network.get());
        app.state().await("live", network, ".spec.forProvider.mtu", 9000);
    }

    private static void restoreTheNetwork(App app) {
        Resource network = app.object(NETWORK, "main");
        String record = app.repo().tip("state");

        app.sync().assertFalse("Applied", "AwaitingTakeover");
        app.awaitFalse("Recorded", "OtherCluster");
        assertThat(app.object(Kind.CRD, "networks.cloud.example.test").exists()).isTrue();
        assertThat(network.exists()).isFalse();
        assertThat(app.repo().tip("state")).isEqualTo(record);

        ObjectHistory history = network.watch();
        app.configure("state: {takeover: Restore}").awaitTrue("Applied");
        JsonNode first = history.states().getFirst();
        assertHasIdentity(first);
        assertThat(Json.print(first)).doesNotContain("finalizer", "external-create-pending");

        app.deploy(step(CASE, 3));
        assertThat(network.at(".spec.forProvider.tags.team")).isEqualTo("sales");
        assertHasIdentity(network.get());
        assertThat(app.status().at(".kept")).contains("external-name", "tenancy", "sub-77");

        // A GitSync that starts without a checkpoint must not take the restored fields for ones that Git has dropped.
        app.gitSync().delete();
        app.gitSync().awaitGone();
        app.recreate().deploy(step(CASE, 2));
        assertThat(network.at(".spec.forProvider.tags.team")).isEqualTo("shop");
        assertThat(List.of(EXTERNAL_NAME, TENANCY)).map(network::at).containsExactly("net-0a1b2c", "shared");
    }

    private static void assertHasIdentity(JsonNode network) {
        assertThat(List.of(EXTERNAL_NAME, TENANCY, SUBNET_ID))
                .map(path -> Values.at(network, path))
                .containsExactly("net-0a1b2c", "shared", "sub-77");
    }

    private static Map<String, String> identifiers(App shop) {
        Resource instance = Example.composed(shop, DB_INSTANCE);
        Resource group = Example.composed(shop, SUBNET_GROUP);
        return Map.of(
                "vpc",
                shop.object(VPC, "main").at(".status.vpcID"),
                instance.name(),
                instance.at(EXTERNAL_NAME),
                group.name(),
                group.at(EXTERNAL_NAME));
    }

    /** An operator reports health last, so all else is then on record too. */
    private static void awaitRecorded(App app, int objects) {
        app.awaitTrue("Ready");
        eventually(() -> assertThat(app.state().files("status/"))
                .hasSize(objects)
                .allSatisfy(file -> assertThat(app.state().text(file)).contains("health: Healthy")));
    }

    private static void awaitTakenOver(App app, Environment fresh) {
        app.awaitTrue("Recorded");
        assertThat(app.state().text("sync.yaml"))
                .contains(Json.text(fresh.api().get("/api/v1/namespaces/kube-system"), "metadata", "uid"));
    }
}

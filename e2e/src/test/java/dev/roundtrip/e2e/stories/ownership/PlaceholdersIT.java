package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.App.APPLIED_REASON;
import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.FieldManagers.awaitKept;
import static dev.roundtrip.e2e.harness.fixtures.Edit.caseFolder;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Fields for which Git has only a placeholder, and values that an admission webhook rewrites. */
class PlaceholdersIT {
    private static final String ADMISSION = "admissionregistration.k8s.io/v1";

    @Story
    void anInjectedBundleNeverReturnsToItsPlaceholder(App app, Environment env) throws IOException {
        String name = "cabundle-placeholder";
        String conversion = ".spec.conversion.webhook.clientConfig";
        Resource definition = app.object(Kind.CRD, "gadgets.certs.example.test");
        Resource webhook = app.object(Kind.clusterWide(ADMISSION, "ValidatingWebhookConfiguration"), "gadgets");
        String bundle = base64(PrivateAuthority.create(env.folder()).pem());
        app.attempt(step(name, 1));
        webhook.await(".webhooks[0].clientConfig.caBundle", "Cg==");
        assertThat(app.configMap("injector").exists()).isTrue();

        definition.patchAs(
                "cainjector", "spec: {conversion: {webhook: {clientConfig: {caBundle: %s}}}}".formatted(bundle));
        webhook.jsonPatchAs(
                "cainjector", "[{op: add, path: /webhooks/0/clientConfig/caBundle, value: %s}]".formatted(bundle));
        ObjectHistory definitions = definition.watch();
        ObjectHistory webhooks = webhook.watch();
        app.deploy(step(name, 2));

        assertThat(definition.at(conversion + ".service.path")).isEqualTo("/convert-v2");
        assertThat(webhook.at(".webhooks[0].timeoutSeconds")).isEqualTo("3");
        assertThat(definitions.values(conversion + ".caBundle")).containsExactly(bundle);
        assertThat(webhooks.values(".webhooks[0].clientConfig.caBundle")).containsExactly(bundle);
        for (Resource each : List.of(definition, webhook)) {
            app.state().await("changes", each, "[0].by", "cainjector");
            app.state().await("changes", each, "[0].outcome", "kept");
        }
        assertThat(app.state().awaitCommit("operator").author()).isEqualTo("cainjector");
    }

    @Story
    @LongRun
    void anAggregatedRoleKeepsItsRules(App app, Environment env) {
        String name = env.uniqueName();
        Resource role = app.object(Kind.CLUSTER_ROLE, name);
        Fixture whole = object(
                Kind.CLUSTER_ROLE,
                name,
                "{rules: [], aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: %s}}]}}".formatted(name));
        app.deploy(
                whole,
                object(Kind.CLUSTER_ROLE, name + "-part", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]")
                        .with(".metadata.labels.into", name));
        role.await(".rules[0].verbs[0]", "get");
        ObjectHistory history = role.watch();

        app.deploy(whole.annotated("release", "2"));

        assertThat(history.values(".rules[0].verbs[0]")).containsExactly("get");
        awaitKept(app, role, ".rules kept by clusterrole-aggregation-controller");
    }

    @Story
    void anyoneMayFillAnEmptySecretValueEvenWhereOtherChangesAreReverted(App app) {
        Resource login = app.object(Kind.SECRET, "login");
        Fixture declared = secret("login", "user", "shop").with(".data.password", "");
        app.configure("fields: [{kind: Secret, path: .data.user, policy: Revert}]")
                .deploy(declared);

        login.patchAs("kubectl-edit", "stringData: {password: filled-in-by-hand, user: root}");
        login.await(".data.user", base64("shop"));
        app.deploy(declared.annotated("release", "2"));

        assertThat(login.at(".data.password")).isEqualTo(base64("filled-in-by-hand"));
        awaitKept(app, login, ".data.password kept by kubectl-edit");
        app.barrier();
        app.assertNeverShown("filled-in-by-hand");
    }

    @SoloStory
    @LongRun
    void anImageThatAdmissionRewritesIsNotDrift(App app, Environment env) throws IOException {
        String name = "mutating-webhook-image";
        Resource web = app.deployment("web");
        StateFolder state = app.state();
        ObjectHistory gitSync = app.gitSync().watch();
        app.deploy(step(name, 1));
        // A person who co-owns the image field must not be taken for the author of the webhook's rewrite.
        app.kubectl("apply", "--server-side", "-f", caseFolder(name, "1").toString());
        MirrorWebhook.register(app, env, caseFolder(name, "webhook.yaml"));

        // The server takes a moment to start calling a new webhook.
        var scans = new AtomicInteger();
        eventually(() -> {
            web.patchAs("scanner", "metadata: {annotations: {scanned: '%d'}}".formatted(scans.incrementAndGet()));
            assertThat(web.at(IMAGE)).isEqualTo("mirror.example/shop:1");
        });
        state.await("live", web, IMAGE, "mirror.example/shop:1");
        awaitKept(app, web, ".metadata.annotations.scanned kept by scanner");

        app.deploy(step(name, 2));
        state.await("live", web, IMAGE, "mirror.example/shop:2");
        state.await("desired", web, IMAGE, "shop:2");
        List<Commit> earlier = state.log();
        assertThat(earlier).extracting(Commit::cause).doesNotContain("manual", "revert");
        RequestLog requests = app.recordRequests();
        env.controller().restart();
        app.barrier();
        assertThat(requests.writes()).containsOnly("configmaps/barrier");
        assertThat(state.touchedSince(earlier))
                .noneMatch(path -> path.endsWith("/web.yaml") && !path.startsWith("status/"));

        ObjectHistory history = web.watch();
        app.kubectl("set", "image", "deployment/web", "app=shop:9");
        state.awaitCommit("revert");
        app.barrier();
        assertThat(history.values(IMAGE))
                .containsExactly("mirror.example/shop:2", "mirror.example/shop:9", "mirror.example/shop:2");
        assertThat(state.log()).extracting(Commit::cause).containsOnlyOnce("revert");
        assertThat(gitSync.values(APPLIED_REASON)).doesNotContain("Contested");
    }

    @Story
    @LongRun
    void admissionMayRewriteCustomResourcesToo(App app, Environment env) throws IOException {
        ThreeKinds.define(app);
        MirrorWebhook.register(app, env, caseFolder("mutating-webhook-image", "webhook.yaml"));
        for (Kind kind : List.of(ThreeKinds.TYPED, ThreeKinds.LOOSE)) {
            Resource mirrored = app.object(kind, kind.plural());
            app.deploy(object(kind, kind.plural(), "data: {image: 'shop:1'}"));

            var scans = new AtomicInteger();
            eventually(() -> {
                mirrored.patchAs(
                        "scanner",
                        "metadata: {labels: {mirror: wanted, scan: '%d'}}".formatted(scans.incrementAndGet()));
                assertThat(mirrored.at(".data.image")).isEqualTo("mirror.example/shop:1");
            });

            app.state().await("live", mirrored, ".data.image", "mirror.example/shop:1");
            awaitKept(
                    app, mirrored, ".metadata.labels.mirror kept by scanner", ".metadata.labels.scan kept by scanner");
        }
        app.barrier();
        assertThat(app.state().log()).extracting(Commit::cause).doesNotContain("manual", "revert");
    }
}

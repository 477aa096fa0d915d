package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SERVICE_ACCOUNT;
import static dev.roundtrip.e2e.harness.fixtures.Values.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.StateFolder;
import dev.roundtrip.e2e.harness.StateFolder.Commit;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;

/** An app that another tool deploys, recorded with read access alone. */
class ObserveIT {
    private static final String FLUX = "kustomize-controller";
    private static final String ARGO = "argocd-controller";

    @Story
    void driftIsRecordedAndReportedUntilItEnds(Environment env) {
        App app = observer(env);
        Resource web = app.deployment("web");
        web.applyAs(FLUX, byFlux(deployment("web", "shop:1", 2)));
        app.configMap("settings").applyAs(FLUX, byFlux(configMap("settings", "1")));
        RequestLog requests = app.recordRequests();

        app.deploy(deployment("web", "shop:1", 2), configMap("settings", "1"));
        app.state().await("live", web, IMAGE, "shop:1");
        assertThat(app.state().text("sync.yaml")).contains("mode: Observe");

        app.kubectl("set", "image", "deployment/web", "app=shop:hotfix");
        app.awaitFalse("Applied", "Drifted").contains("web", "shop:hotfix", "kubectl-set", "shop:1");
        assertThat(app.state().awaitCommit("manual").author()).isEqualTo("kubectl-set");
        assertThat(at(app.state().read("changes", web), "[0].outcome")).isEqualTo("drift");
        assertThat(app.roundtrip("diff").exit()).isEqualTo(1);

        web.applyAs(FLUX, byFlux(deployment("web", "shop:1", 2)));
        app.awaitTrue("Applied");
        eventually(() -> assertThat(app.state().log())
                .filteredOn(commit -> commit.author().equals(FLUX))
                .anyMatch(commit -> commit.subject().contains("\"shop:hotfix\" -> \"shop:1\"")));
        assertThat(app.state().text(StateFolder.path("changes", web))).doesNotContain("drift");

        app.configMap("settings").delete();
        app.awaitFalse("Applied", "Drifted").contains("settings does not exist");
        app.configMap("settings").applyAs(FLUX, byFlux(configMap("settings", "1")));
        app.awaitTrue("Applied");

        web.patchAs("capacity-operator", "spec: {replicas: 5}");
        app.state().await("live", web, ".spec.replicas", 5);
        app.sync().assertTrue("Applied");
        assertNothingWritten(requests);
    }

    @Story
    @LongRun
    void aNewCommitIsDriftUntilTheDeployerHasRolledItOut(Environment env) {
        App app = observer(env);
        Resource web = app.deployment("web");
        web.applyAs(ARGO, deployment("web", "shop:1", 2));
        app.configMap("legacy").applyAs(ARGO, configMap("legacy", "1"));
        RequestLog requests = app.recordRequests();
        app.deploy(deployment("web", "shop:1", 2), configMap("legacy", "1"));

        app.attempt(deployment("web", "shop:2", 2), configMap("settings", "1"), without("legacy.yaml"))
                .assertFalse("Applied", "Drifted")
                .contains("settings does not exist");
        app.state().await("desired", web, IMAGE, "shop:2");
        assertThat(at(app.state().read("live", web), IMAGE)).isEqualTo("shop:1");

        web.applyAs(ARGO, deployment("web", "shop:2", 2));
        app.configMap("settings").applyAs(ARGO, configMap("settings", "1"));

        app.awaitApplied(app.repo().tip("main"));
        app.state().await("live", web, IMAGE, "shop:2");
        app.state().await("live", app.configMap("settings"), ".data.release", "1");
        assertThat(app.state().log())
                .filteredOn(commit -> commit.subject().matches(".*(-> \"shop:2\"|settings: created)"))
                .extracting(Commit::author, Commit::cause)
                .containsExactly(tuple(ARGO, "deploy"), tuple(ARGO, "deploy"));
        assertThat(app.state().files("")).noneMatch(path -> path.contains("legacy"));
        assertThat(app.configMap("legacy").exists()).isTrue();
        assertNothingWritten(requests);
    }

    @Story
    void switchingToApplyRecreatesNothingAndRestartsNoPod(Environment env) {
        App app = observer(env);
        Resource web = app.deployment("web");
        web.applyAs(FLUX, byFlux(deployment("web", "shop:1", 2)));
        app.kubectl("rollout", "restart", "deployment/web");
        web.patchAs("mesh-injector", "spec: {template: {metadata: {annotations: {mesh: v1}}}}");
        String revision = app.deploy(deployment("web", "shop:1", 2));
        web.patchAs("capacity-operator", "spec: {replicas: 5}");
        app.state().await("live", web, ".spec.replicas", 5);
        ObjectHistory history = web.watch();

        app.kubectl(
                "patch", "role", "observer", "--type=json", "-p", "[{op: add, path: /rules/0/verbs/-, value: '*'}]");
        app.kubectl(
                "patch", "role", "observer", "--type=json", "-p", "[{op: add, path: /rules/1/verbs/-, value: '*'}]");
        app.configure("mode: Apply").sync();
        app.awaitApplied(revision);

        assertThat(web.at(".metadata.managedFields[manager=\"roundtrip\"].operation"))
                .isEqualTo("Apply");
        app.barrier();
        assertThat(history.values(".metadata.uid")).hasSize(1);
        assertThat(history.values(".spec.template")).hasSize(1);
        assertThat(history.values(".spec.replicas")).containsExactly("5");
        assertThat(app.state().text("sync.yaml")).contains("mode: Apply");
        app.kubectl("set", "image", "deployment/web", "app=shop:hotfix");
        web.await(IMAGE, "shop:1");
    }

    private static App observer(Environment env) {
        App app = env.tenant();
        app.create(SERVICE_ACCOUNT, object(SERVICE_ACCOUNT, "observer", "{}"));
        app.kubectl("create", "role", "observer", "--verb=get,list,watch", "--resource=configmaps,deployments");
        app.kubectl(
                "create",
                "rolebinding",
                "observer",
                "--role=observer",
                "--serviceaccount=" + app.namespace() + ":observer");
        return app.configure("{mode: Observe, serviceAccountName: observer}");
    }

    private static Fixture byFlux(Fixture object) {
        return object.with(".metadata.labels[\"kustomize.toolkit.fluxcd.io/name\"]", "shop");
    }

    private static void assertNothingWritten(RequestLog requests) {
        assertThat(requests.all())
                .filteredOn(request -> request.resource().matches("deployments.*|configmaps"))
                .isNotEmpty()
                .allMatch(request -> request.verb().matches("get|list|watch"));
    }
}

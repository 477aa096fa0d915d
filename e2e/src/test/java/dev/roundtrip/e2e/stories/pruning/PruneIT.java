package dev.roundtrip.e2e.stories.pruning;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CLAIM;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CRD;
import static dev.roundtrip.e2e.harness.fixtures.Kind.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import java.util.Map;

/** What leaves Git leaves the cluster, unless a guard says otherwise. */
class PruneIT {
    private static final String PRUNE = "roundtrip.dev/prune";

    @Story
    void onlyWhatThisGitSyncAppliedIsPruned(App app) {
        app.deploy(configMap("settings", "1"), configMap("legacy", "1"));
        String owner = app.configMap("legacy").at(".metadata.annotations[\"roundtrip.dev/sync\"]");
        Resource copy = app.create(CONFIG_MAP, configMap("copy", "1").annotated("roundtrip.dev/sync", owner));
        app.state().await("live", app.configMap("legacy"), ".data.release", "1");

        app.deploy(without("legacy.yaml"));

        app.configMap("legacy").awaitGone();
        app.barrier();
        assertThat(copy.exists()).isTrue();
        assertThat(app.state().files("")).noneMatch(path -> path.matches(".*/(legacy|copy).yaml"));
    }

    @Story
    void anotherObjectUnderTheSameNameIsNotPruned(App app) {
        app.deploy(configMap("settings", "1"), configMap("legacy", "1"));
        app.configure("suspend: true").sync();
        app.kubectl("delete", "configmap", "legacy");
        app.kubectl("create", "configmap", "legacy", "--from-literal=owner=someone-else");
        String uid = app.configMap("legacy").uid();
        app.repo().push(without("legacy.yaml"));
        app.sync();

        app.configure("suspend: false").barrier();

        assertThat(app.configMap("legacy").uid()).isEqualTo(uid);
    }

    @Story
    void nothingIsPrunedWhenPruningIsOff(App app) {
        app.configure("prune: false").deploy(configMap("settings", "1"), configMap("legacy", "1"));

        app.deploy(without("legacy.yaml"));
        app.barrier();

        assertThat(app.configMap("legacy").exists()).isTrue();
    }

    @Story
    void kindsThatHoldOtherThingsArePrunedOnlyWhenMarked(App app, Environment env) {
        Kind flux = Kind.namespaced("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
        Kind argo = Kind.namespaced("argoproj.io/v1alpha1", "Application");
        app.create(CRD, crd(flux));
        app.create(CRD, crd(argo));
        Map<Kind, Fixture> held = guarded(env.uniqueName(), flux, argo);
        Map<Kind, Fixture> marked = guarded(env.uniqueName(), flux, argo);
        app.deploy(
                configMap("settings", "1"),
                Edit.all(held.values()).under("old"),
                Edit.all(marked.values().stream()
                                .map(each -> each.annotated(PRUNE, "true"))
                                .toList())
                        .under("old"));

        app.deploy(without("old"));

        marked.forEach((kind, object) -> app.object(kind, object.name()).awaitGone());
        eventually(() -> assertThat(app.status().at("") + app.events())
                .contains(held.values().stream().map(Fixture::name).toList()));
        app.barrier();
        held.forEach(
                (kind, object) -> assertThat(app.object(kind, object.name()).at(".metadata.deletionTimestamp"))
                        .isEmpty());
    }

    @Story
    void anEmptyRenderPrunesOnlyWithAllowEmpty(App app) {
        String name = "prune-empty-render";
        Resource settings = app.configMap("settings");
        String first = app.configure("source: {path: app}").deploy(step(name, 1));
        String uid = settings.uid();
        ObjectHistory gitSync = app.gitSync().watch();

        app.attempt(step(name, 2)).assertFalse("Applied", "EmptyRender").contains("allowEmpty");
        app.attempt(step(name, 3)).assertFalse("Applied", "EmptyRender").contains("allowEmpty");
        app.attempt(step(name, 4)).assertFalse("Applied", "RenderFailed").containsPattern("\\bapp\\b");
        app.configure("allowEmpty: true")
                .sync()
                .assertFalse("Applied", "RenderFailed")
                .containsPattern("\\bapp\\b");
        assertThat(settings.uid()).isEqualTo(uid);
        assertThat(gitSync.values(".status.appliedRevision")).containsExactly(first);

        app.deploy(step(name, 2));
        settings.awaitGone();
    }

    @SoloStory
    @LongRun
    void aRefusedPruneIsRememberedUntilItSucceeds(App app, Environment env) {
        String name = "prune-refused";
        String policy = Edit.caseFolder(name, "before").toString();
        Runnable dropPolicy = () -> app.kubectl("delete", "--ignore-not-found", "-f", policy);
        env.onCleanup(dropPolicy);
        app.kubectl("create", "-f", policy);
        app.deploy(step(name, 1));
        Command tryDelete =
                env.kubectl().with("-n", app.namespace(), "delete", "configmap", "guarded", "--dry-run=server");
        eventually(() -> assertThat(tryDelete.attempt().err()).contains("may not be deleted yet"));

        assertAppliedButNotPruned(app, app.attempt(step(name, 2)), "2");
        app.configMap("plain").awaitGone();
        env.controller().restart();
        assertAppliedButNotPruned(app, app.attempt(step(name, 3)), "3");

        dropPolicy.run();
        app.configMap("guarded").awaitGone();
        app.awaitApplied(app.repo().tip("main"));
    }

    private static void assertAppliedButNotPruned(App app, Status status, String release) {
        status.assertFalse("Applied", "ApplyFailed").contains("guarded", "this ConfigMap may not be deleted yet");
        assertThat(status.appliedRevision()).isEqualTo(app.repo().tip("main"));
        assertThat(app.configMap("settings").at(".data.release")).isEqualTo(release);
        assertThat(app.configMap("guarded").exists()).isTrue();
    }

    private static Map<Kind, Fixture> guarded(String prefix, Kind flux, Kind argo) {
        return Map.of(
                NAMESPACE, object(NAMESPACE, prefix + "-space", "{}"),
                CRD, crd(Kind.namespaced(prefix + ".example.test/v1", "Widget")),
                CLAIM,
                        object(
                                CLAIM,
                                prefix + "-data",
                                "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
                flux, object(flux, prefix + "-flux", "{}"),
                argo, object(argo, prefix + "-argo", "{}"));
    }

    @Story
    void anObjectThatIsDeclaredUnderItsOtherGroupIsNotPruned(App app) {
        String about = "{kind: ConfigMap, name: settings, namespace: %s}".formatted(app.namespace());
        String rest =
                "eventTime: '2030-01-01T00:00:00.000000Z', action: Test, reason: Test, type: Normal, reportingInstance: a";
        app.deploy(Fixture.object(
                Kind.EVENT, "note", "{involvedObject: %s, reportingComponent: a, %s}".formatted(about, rest)));
        String uid = app.object(Kind.EVENT, "note").at(".metadata.uid");

        app.deploy(Fixture.object(
                Kind.namespaced("events.k8s.io/v1", "Event"),
                "note",
                "{regarding: %s, reportingController: a, %s}".formatted(about, rest)));
        app.barrier();

        assertThat(app.object(Kind.EVENT, "note").at(".metadata.uid")).isEqualTo(uid);
    }
}

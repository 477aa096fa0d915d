package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.FieldManagers.applyAs;
import static dev.roundtrip.e2e.harness.FieldManagers.awaitKept;
import static dev.roundtrip.e2e.harness.fixtures.Edit.caseFolder;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Folders;
import java.nio.file.Path;
import java.util.List;

/** Adopting objects that are already running restarts no Pod, and returns Git ownership of their fields. */
class AdoptionIT {
    private static final String ENV = ".spec.template.spec.containers[name=\"app\"].env";
    private static final Fixture BARE = deployment("web", "shop:1", 2);
    private static final Fixture WEB = BARE.with(ENV, yaml("[{name: MODE, value: live}]"));

    @Story
    void whatClientSideApplyDeclaredPassesToGit(App app) {
        String name = "takeover-client-side-apply";
        Resource web = app.deployment("web");
        app.kubectl("apply", "-f", caseFolder(name, "before").toString());
        app.kubectl("label", "deployment/web", "team=shop");
        ObjectHistory history = web.watch();

        app.deploy(step(name, 1));
        assertThat(web.get().findPath("env").findValuesAsString("name")).containsExactly("STAYS", "GOES_LATER");

        app.deploy(step(name, 2));
        assertThat(web.get().findPath("env").findValuesAsString("name")).containsExactly("STAYS");
        assertThat(web.get().findPath("ports").findValuesAsString("containerPort"))
                .containsExactly("9090");
        assertThat(history.values(".metadata.uid")).hasSize(1);
        assertThat(history.values(".spec.replicas")).containsExactly("3");
        assertThat(history.values(".metadata.labels.team")).containsExactly("shop");
        awaitKept(
                app,
                web,
                ".spec.replicas kept by kubectl-client-side-apply",
                ".metadata.labels.team kept by kubectl-label");
    }

    @Story
    @LongRun
    void fromClientSideApply(App app, Environment env) {
        env.kubectl().reading(WEB.yaml()).run("apply", "-n", app.namespace(), "-f", "-");
        adopt(app);
    }

    @Story
    @LongRun
    void fromServerSideApply(App app) {
        applyAs(app, "kubectl", WEB);
        adopt(app);
    }

    @Story
    @LongRun
    void fromKubectlCreate(App app, Environment env) {
        env.kubectl().reading(WEB.yaml()).run("create", "-n", app.namespace(), "-f", "-");
        adopt(app);
    }

    @Story
    void fromHelm(App app, Environment env) {
        Path chart = env.folder();
        Folders.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}");
        WEB.apply(chart.resolve("templates"));
        env.helm().run("install", "shop", chart.toString(), "--namespace", app.namespace());
        adopt(app);
    }

    @Story
    void fromArgoCd(App app, Environment env) {
        env.kubectl()
                .reading(WEB.annotated("argocd.argoproj.io/tracking-id", "shop").yaml())
                .run("apply", "--field-manager=argocd-controller", "-n", app.namespace(), "-f", "-");
        adopt(app);
    }

    @Story
    void fromFluxWhichIsNotFoughtIfItWritesAgain(App app) {
        Fixture flux = WEB.with(".metadata.labels[\"kustomize.toolkit.fluxcd.io/name\"]", "shop");
        Resource web = app.deployment("web");
        applyAs(app, "kustomize-controller", flux);
        adopt(app);
        assertThat(web.at(".metadata.labels")).isEmpty();
        RequestLog requests = app.recordRequests();

        applyAs(app, "kustomize-controller", flux.with(IMAGE, "shop:flux"), "--force-conflicts");

        app.awaitFalse("Applied", "OwnedByOther").contains("web", "kustomize-controller");
        app.attempt(BARE.with(IMAGE, "shop:2")).assertFalse("Applied", "OwnedByOther");
        assertThat(requests.writes()).isEmpty();

        assertThat(app.roundtrip("reclaim").exit()).isZero();
        web.await(IMAGE, "shop:2");
        web.await(ENV, "");
        app.awaitTrue("Applied");
    }

    @Story
    void anUndeclaredSecretKeyStays(App app) {
        Resource login = app.object(Kind.SECRET, "login");
        applyAs(app, "kubectl", secret("login", "user", "shop").with(".data.token", base64("issued-elsewhere")));

        app.deploy(secret("login", "user", "shop"));
        app.deploy(secret("login", "user", "store"));

        assertThat(login.at(".data.token")).isEqualTo(base64("issued-elsewhere"));
        awaitKept(app, login, ".data.token kept by kubectl");
    }

    @Story
    @LongRun
    void anOperatorsDifferentListIsAConflict(App app) {
        String args = ".spec.template.spec.containers[name=\"app\"].args";
        applyAs(app, "kubectl", WEB.with(args, List.of("--a")));
        app.deployment("web")
                .jsonPatchAs("tracer", "[{op: add, path: /spec/template/spec/containers/0/args/-, value: --trace}]");

        app.attempt(WEB.with(args, List.of("--a")));

        assertThat(app.deployment("web").at(args)).contains("--trace");
        app.awaitFalse("Applied", "FieldConflict").contains("args", "tracer");
    }

    /** Deploys what already runs, then drops a variable. The variable is removed only if Git has taken ownership of it. */
    private static void adopt(App app) {
        Resource web = app.deployment("web");
        ObjectHistory history = web.watch();

        app.deploy(WEB);
        assertThat(history.values(".spec.template")).hasSize(1);
        awaitKept(app, web);

        app.deploy(BARE);
        web.await(ENV, "");
        assertThat(history.values(".metadata.uid")).hasSize(1);
    }
}

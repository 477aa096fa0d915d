package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Charts.chart;
import static dev.roundtrip.e2e.harness.fixtures.Charts.template;
import static dev.roundtrip.e2e.harness.fixtures.Edit.caseFolder;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.service;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.FieldManagers;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import java.util.ArrayList;
import java.util.List;

/** A deploy leaves what a first deploy of the commit would, where a server-side apply alone does not. */
class FirstDeployIT {
    private static final String POD = ".spec.template.spec";
    private static final String CONTAINER = POD + ".containers[name=\"app\"]";

    @Story
    @LongRun
    void theDefaultsOfWhoeverCreatedTheObjectGoWithTheirBlock(App app) {
        String name = "adopted-defaults-in-the-way";
        Resource web = app.deployment("web");
        app.kubectl("create", "-f", caseFolder(name, "before").toString());
        ObjectHistory history = web.watch();

        for (int commit = 1; commit <= 4; commit++) {
            app.deploy(step(name, commit));
        }

        assertThat(yaml(web.at(CONTAINER + ".livenessProbe")).propertyNames())
                .contains("tcpSocket")
                .doesNotContain("httpGet");
        assertThat(yaml(web.at(POD + ".volumes[0]")).propertyNames()).containsExactlyInAnyOrder("name", "secret");
        assertThat(history.values(".spec.template"))
                .as("one rollout for each change")
                .hasSize(4);
        assertThat(history.values(".metadata.uid")).hasSize(1);
        assertThat(app.status().keptFields()).isZero();
    }

    @Story
    @LongRun
    void aServiceChangesAroundWhatIsAllocatedAndKept(App app) {
        String name = "port-shared-with-kubectl";
        Resource web = app.service("web");
        app.deploy(step(name, 1));
        app.kubectl("apply", "--server-side", "-f", caseFolder(name, "1").toString());
        web.jsonPatchAs("mesh", "[{op: add, path: /spec/ports/0/appProtocol, value: h2c}]");
        ObjectHistory history = web.watch();

        app.deploy(step(name, 2));

        assertThat(yaml(web.at(".spec.ports")))
                .isEqualTo(yaml("[{name: http, port: 8080, targetPort: 8080, protocol: TCP, appProtocol: h2c}]"));
        assertThat(history.values(".spec.ports")).hasSize(2);
        FieldManagers.awaitKept(app, web, ".spec.ports[name=\"http\"].appProtocol kept by mesh");

        Fixture exposed = service("web").with(".spec.type", "NodePort");
        app.deploy(Edit.without("service.yaml"), exposed.with(".spec.ports", yaml("[{name: http, port: 8080}]")));
        String nodePort = web.at(".spec.ports[0].nodePort");
        app.deploy(exposed.with(".spec.ports", yaml("[{name: http, port: 81}]")));

        assertThat(web.at(".spec.ports[0].nodePort")).isNotEmpty().isEqualTo(nodePort);
        assertThat(history.values(".spec.clusterIP")).hasSize(1);
    }

    @Story
    void aServiceThatStopsBeingHeadlessIsRefusedUnlessItMayBeReplaced(App app) {
        Resource web = app.service("web");
        app.deploy(service("web").with(".spec.clusterIP", "None"));
        String uid = web.uid();

        app.attempt(service("web"))
                .assertFalse("Applied", "ApplyFailed")
                .contains("Service", "web.yaml", ".spec.clusterIP", "roundtrip.dev/replace");
        assertThat(web.uid()).isEqualTo(uid);

        app.deploy(service("web").annotated("roundtrip.dev/replace", "true"));
        assertThat(web.at(".spec.clusterIP")).startsWith("10.");
    }

    @Story
    void aRefilledFieldGoesInOneRolloutAsDiffSays(App app) {
        String name = "service-account-name-removed";
        Resource web = app.deployment("web");
        app.deploy(step(name, 1));
        ObjectHistory history = web.watch();

        Command.Result diff =
                app.roundtrip("diff", "--path", caseFolder(name, "2").toString());
        app.deploy(step(name, 2));

        assertThat(diff.toString())
                .containsPattern("- +serviceAccount: runner")
                .containsPattern("- +serviceAccountName: runner");
        assertThat(web.at(POD)).doesNotContain("serviceAccount");
        assertThat(history.values(".spec.template")).hasSize(2);
        app.object(Kind.SERVICE_ACCOUNT, "runner").awaitGone();

        RequestLog requests = app.recordRequests();
        app.deploy(step("repeated-variable-expansion", 1));

        assertThat(yaml(web.at(CONTAINER + ".env"))).isEqualTo(yaml("""
                [{name: URL, value: "pg://db/shop"}, {name: HOST, value: db}, {name: OPTS, value: -Xmx1g -Dtrace}]"""));
        assertThat(requests.all())
                .filteredOn(request -> request.name().equals("web"))
                .hasSize(1);
    }

    @Story
    @LongRun
    void repeatedVariablesAreAdoptedWithTheirMeaning(App app) {
        String name = "repeated-variable-expansion";
        app.kubectl("create", "-f", caseFolder(name, "1").toString());

        app.deploy(step(name, 1));

        assertThat(yaml(app.deployment("web").at(CONTAINER + ".env")).findValuesAsString("value"))
                .containsExactly("pg://db/shop", "db", "-Xmx1g -Dtrace");
    }

    @Story
    @LongRun
    void aChartsNullsAreDroppedFromACustomResource(App app) {
        Resource cache = app.object(Kind.namespaced("blank.example.test/v1", "Cache"), "main");

        app.deploy(step("null-in-custom-resource", 1));
        assertThat(yaml(cache.at(".spec"))).isEqualTo(yaml("size: 1"));

        app.deploy(Edit.file("values.yaml", "{env: [a], limits: {memory: 1Gi}}"));
        app.deploy(step("null-in-custom-resource", 1));
        assertThat(yaml(cache.at(".spec"))).isEqualTo(yaml("size: 1"));
    }

    @Story
    @LongRun
    void anOperatorsEntryOutlivesItsApiVersion(App app, Environment env) {
        String name = "api-version-left-in-managed-fields";
        Kind old = Kind.namespaced("retired.example.test/v1alpha1", "Cache");
        Resource cache = app.object(Kind.namespaced("retired.example.test/v1", "Cache"), "main");
        app.deploy(step(name, 1));
        app.object(old, "main").patchAs("operator", "metadata: {labels: {seen: 'yes'}}");
        String uid = app.object(old, "main").uid();
        String found = "{apiVersion: retired.example.test/%s, kind: Cache, metadata: {name: found%s}, spec: {size: 1}}";
        env.kubectl()
                .reading("---\n" + found.formatted("v1alpha1", ", labels: {old: 'yes'}"))
                .run("apply", "--server-side", "--field-manager=helm", "-n", app.namespace(), "-f", "-");

        app.deploy(step(name, 2));
        app.deploy(step(name, 3));
        // This write also stores it at the new version.
        app.object(old, "found").patchAs("operator", "metadata: {labels: {seen: 'yes'}}");
        app.object(Kind.CRD, "caches.retired.example.test").patchStatus("{storedVersions: [v1]}");
        app.deploy(step(name, 4));
        eventually(
                () -> assertThat(env.api().get(old.collection(app.namespace())).isMissingNode())
                        .isTrue());

        app.deploy(step(name, 5));

        assertThat(cache.at(".spec.size")).isEqualTo("4");
        assertThat(cache.uid()).isEqualTo(uid);
        assertThat(cache.at(".metadata.managedFields[manager=\"operator\"]")).contains("f:seen");
        FieldManagers.awaitKept(app, cache, ".metadata.labels.seen kept by operator");

        app.deploy(Edit.file("found.yaml", "---\n" + found.formatted("v1", "")));

        Resource adopted = app.object(Kind.namespaced("retired.example.test/v1", "Cache"), "found");
        assertThat(yaml(adopted.at(".metadata.labels"))).isEqualTo(yaml("seen: 'yes'"));
        assertThat(adopted.at(".metadata.managedFields[manager=\"operator\"]")).contains("f:seen");
    }

    @Story
    @LongRun
    void aChartsMistakesAreRefusedWithAPatchThatMendsThem(App app, Environment env) {
        Fixture web = deployment("web", "shop:1", 0)
                .with(CONTAINER + ".ports", yaml("[{name: http, containerPort: 80}, {name: probe, containerPort: 80}]"))
                .with(POD + ".replicas", 2);
        // Client-side Helm or kubectl has installed it, with warnings.
        env.kubectl().reading(web.yaml()).run("apply", "--validate=warn", "-n", app.namespace(), "-f", "-");
        List<String> patches = new ArrayList<>();
        StringBuilder refusals = new StringBuilder();

        Status status = app.attempt(chart("shop", "1.0.0"), template(web));
        while (!status.condition("Applied").isTrue() && patches.size() < 2) {
            String message = status.condition("Applied").message();
            assertThat(message).contains("Deployment", "templates/web.yaml", "spec.kustomize.patches");
            refusals.append(message);
            patches.add(message.substring(message.indexOf("{target:"), message.lastIndexOf("'}") + 2));
            status = app.configure("kustomize: {patches: " + patches + "}").sync();
        }

        status.assertTrue("Applied");
        assertThat(refusals).contains(".spec.template.spec.replicas", "containerPort=80");
        assertThat(yaml(app.deployment("web").at(CONTAINER + ".ports")).findValuesAsString("name"))
                .containsExactly("http");
    }
}

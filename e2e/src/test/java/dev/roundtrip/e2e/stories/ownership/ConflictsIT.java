package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.FieldManagers.awaitKept;
import static dev.roundtrip.e2e.harness.fixtures.Edit.caseFolder;
import static dev.roundtrip.e2e.harness.fixtures.Edit.step;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Where Git and an operator want different things of a workload. */
class ConflictsIT {
    private static final String CONTAINER = ".spec.template.spec.containers[name=\"app\"]";
    private static final Fixture WEB = deployment("web", "shop:1", 2);

    @Story
    @LongRun
    void aConflictEndsWhenGitRemovesTheParent(App app) {
        String sidecar = ".spec.template.spec.containers[name=\"proxy\"]";
        Resource web = app.deployment("web");
        app.deploy(WEB.with(sidecar + ".image", "proxy:1"));
        app.kubectl("set", "image", "deployment/web", "--field-manager=updater", "proxy=proxy:2");
        app.attempt(WEB.with(sidecar + ".image", "proxy:3"));
        app.awaitFalse("Applied", "FieldConflict").contains("proxy:2", "proxy:3");

        app.deploy(WEB);

        web.await(sidecar, "");
        awaitKept(app, web);
    }

    @Story
    @LongRun
    void aReplicaCountThatGitDeclaresLateIsAConflict(App app) {
        Resource web = app.deployment("web");
        app.deploy(step("manual-drift-added-fields", 1));
        web.patchAs("capacity", "spec: {replicas: 5}");

        app.attempt(WEB);

        app.awaitFalse("Applied", "FieldConflict").contains(".spec.replicas is 5");
        assertThat(web.at(".spec.replicas")).isEqualTo("5");
    }

    @Story
    void aValueRefusedBesideAKeptOneWaitsForItWhileTheRestIsApplied(App app) {
        String limit = CONTAINER + ".resources.limits.memory";
        String request = CONTAINER + ".resources.requests.memory";
        Fixture sized = WEB.with(request, "1Gi").with(limit, "4Gi");
        Resource web = app.deployment("web");
        app.deploy(sized);
        app.kubectl("set", "resources", "deployment/web", "--field-manager=sizer", "--requests=memory=3Gi");
        web.patchAs("scanner", "metadata: {labels: {scanned: 'yes'}}");

        String revision = app.repo().push(sized.with(limit, "2Gi").with(IMAGE, "shop:2"));
        app.sync();

        app.awaitFalse("Applied", "FieldConflict").contains("limits.memory", "sizer", "4Gi", "2Gi");
        assertThat(app.status().appliedRevision()).isEqualTo(revision);
        assertThat(List.of(web.at(IMAGE), web.at(request), web.at(limit))).containsExactly("shop:2", "3Gi", "4Gi");

        app.kubectl("set", "resources", "deployment/web", "--field-manager=sizer", "--requests=memory=1Gi");
        web.await(limit, "2Gi");
        app.awaitApplied(revision);
    }

    @Story
    @LongRun
    void aFieldGivenUpToAZeroThatTheServerDropsIsNoFight(App app) {
        Resource web = app.deployment("web");
        app.deploy(WEB.with(".spec.minReadySeconds", 0));
        web.patchAs("tuner", "spec: {minReadySeconds: 5}");
        awaitKept(app, web, ".spec.minReadySeconds kept by tuner");
        RequestLog requests = app.recordRequests();

        web.patchAs("tuner", "spec: {minReadySeconds: 0}");

        awaitKept(app, web);
        app.barrier();
        assertThat(requests.writes()).filteredOn("deployments/web"::equals).hasSizeLessThan(3);
    }

    @Story
    @LongRun
    void weightsInsideAnAtomicListStayWithTheirHosts(App app) {
        String name = "atomic-list-weights";
        String targets = ".spec.http[name=\"web\"].targets";
        app.kubectl("apply", "-f", caseFolder(name, "before").toString());
        app.deploy(step(name, 1));
        Resource route = app.object(Kind.namespaced("mesh.example.test/v1", "Route"), "shop");

        route.jsonPatchAs("rollouts-controller", """
                [{op: replace, path: /spec/http/0/targets/0/weight, value: 80},
                 {op: replace, path: /spec/http/0/targets/1/weight, value: 20}]""");
        ObjectHistory history = route.watch();
        String[] weights = {
            targets + "[host=\"stable\"].weight kept by rollouts-controller",
            targets + "[host=\"canary\"].weight kept by rollouts-controller"
        };
        awaitKept(app, route, weights);
        app.state().await("live", route, targets + "[0].weight", 80);

        app.deploy(step(name, 2));
        assertThat(route.get().at("/spec/http").findValuesAsString("name")).containsExactly("admin", "web", "api");
        assertThat(route.at(".spec.http[name=\"api\"].timeout")).isEqualTo("9s");

        app.deploy(step(name, 3));
        assertThat(route.at(targets + "[0].host")).isEqualTo("canary");
        assertThat(history.values(targets + "[host=\"stable\"].weight")).containsExactly("80");
        assertThat(history.values(targets + "[host=\"canary\"].weight")).containsExactly("20");
        awaitKept(app, route, weights);
    }

    @Story
    @LongRun
    void argumentsFromBothSidesAreMerged(App app) {
        String args = CONTAINER + ".args";
        Resource web = app.deployment("web");
        app.deploy(WEB.with(args, List.of("--a")));
        web.jsonPatchAs("tracer", "[{op: add, path: /spec/template/spec/containers/0/args/-, value: --trace}]");

        app.deploy(WEB.with(args, List.of("--a", "--b")));
        app.deploy(WEB.with(args, List.of("--b")));

        assertThat(web.at(args)).isEqualTo("[\"--b\",\"--trace\"]");
        awaitKept(app, web, args + " kept by tracer");
    }

    @Story
    @LongRun
    void twentyPushesLandBesideAnOperatorThatWritesTenTimesASecond(App app) {
        ThreeKinds.define(app);
        Resource route = app.object(ThreeKinds.LOOSE, "route");
        String weight = ".spec.routes[name=\"web\"].weight";
        String release = ".spec.routes[name=\"api\"].release";
        Fixture declared =
                object(ThreeKinds.LOOSE, "route", "spec: {load: 0, routes: [{name: web, weight: 0}, {name: api}]}");
        app.deploy(declared.with(release, 0));
        ObjectHistory history = route.watch();
        var writes = new AtomicInteger();

        try (var operator = Executors.newSingleThreadScheduledExecutor()) {
            ScheduledFuture<?> writing = operator.scheduleAtFixedRate(
                    () -> route.jsonPatchAs("balancer", """
                            [{op: replace, path: /spec/load, value: %d},
                             {op: replace, path: /spec/routes/0/weight, value: %<d}]""".formatted(writes.incrementAndGet())),
                    0,
                    100,
                    TimeUnit.MILLISECONDS);
            for (int push = 1; push <= 20; push++) {
                app.deploy(declared.with(release, push));
            }
            assertThat(writing.isDone()).as("the operator has failed").isFalse();
        }

        assertThat(history.values(release)).isEqualTo(upTo(20));
        assertThat(history.values(weight)).isEqualTo(upTo(writes.get()));
        assertThat(history.values(".spec.load")).isEqualTo(upTo(writes.get()));
        app.state().await("live", route, weight, writes.get());
    }

    private static List<String> upTo(int last) {
        return IntStream.rangeClosed(0, last).mapToObj(Integer::toString).toList();
    }
}

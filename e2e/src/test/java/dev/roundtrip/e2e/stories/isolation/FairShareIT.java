package dev.roundtrip.e2e.stories.isolation;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.RunMode;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** GitSyncs whose requests hang do not delay another GitSync. */
class FairShareIT {
    private static final Kind CONFIGURATION =
            Kind.clusterWide("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration");

    private static final int HANGING = RunMode.SOAK ? 60 : 6;

    /** The API server gives up on the webhook after 30 seconds, and only then logs the requests that waited for it. */
    @Story
    void aNeighbourDeploysAndUndoesBeforeAnyHangingRequestEnds(App neighbour, App first, Environment env)
            throws IOException {
        neighbour.deploy(configMap("settings", "1"));
        Set<String> hanging = hangWrites(first, env);
        List<App> apps = Stream.concat(Stream.of(first), Stream.generate(() -> env.sibling(first)))
                .limit(HANGING)
                .toList();
        first.repo()
                .push(Edit.all(apps.stream()
                        .map(app -> parts(app.name(), 16).under(app.name()))
                        .toList()));
        RequestLog stuck = first.recordRequests();
        apps.forEach(app -> app.configure("{source: {path: %s}, state: {enabled: false}}".formatted(app.name()))
                .requestSync());
        eventually(() ->
                assertThat(apps).allMatch(app -> hanging.stream().anyMatch(name -> name.startsWith(app.name()))));

        neighbour.configMap("settings").patchAs("kubectl-edit", "data: {release: hotfix}");
        neighbour.configMap("settings").await(".data.release", "1");
        neighbour.deploy(parts("part", 16));

        assertThat(stuck.writes()).isEmpty();
    }

    private static Edit parts(String prefix, int count) {
        return Edit.all(IntStream.range(0, count)
                .mapToObj(n -> configMap(prefix + "-" + n, "1"))
                .toList());
    }

    /** Until the story ends, a webhook answers no write of a ConfigMap in the app's namespace. Returns their names. */
    private static Set<String> hangWrites(App app, Environment env) throws IOException {
        Set<String> names = ConcurrentHashMap.newKeySet();
        PrivateAuthority authority = PrivateAuthority.create(env.folder());
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 256);
        server.setHttpsConfigurator(new HttpsConfigurator(authority.server()));
        server.createContext(
                "/",
                exchange ->
                        names.add(Json.text(Json.parse(exchange.getRequestBody().readAllBytes()), "request", "name")));
        server.start();
        env.onCleanup(() -> server.stop(0));
        Fixture configuration = Fixture.object(CONFIGURATION, app.name(), """
                webhooks:
                  - name: hanging.example.org
                    admissionReviewVersions: [v1]
                    sideEffects: None
                    timeoutSeconds: 30
                    clientConfig: {url: "https://127.0.0.1:%d", caBundle: %s}
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
                    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
                """.formatted(
                        server.getAddress().getPort(), Values.base64(authority.pem()), app.namespace()));
        env.onCleanup(app.create(CONFIGURATION, configuration)::delete);
        eventually(() -> {
            env.kubectl()
                    .attempt(
                            "create",
                            "configmap",
                            "probe",
                            "-n",
                            app.namespace(),
                            "--dry-run=server",
                            "--request-timeout=1s");
            assertThat(names).contains("probe");
        });
        return names;
    }
}

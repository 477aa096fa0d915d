package dev.roundtrip.e2e.stories.apiserver;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.API_SERVICE;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SERVICE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.e2e.harness.ApiClients;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.SoloStory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An aggregated API has its own resource versions, which may go back although etcd was not restored. */
@LongRun
class AggregatedVersionsIT {
    private static final ApiResource GAUGES = new ApiResource("stale.example.test/v1", "Gauge", "gauges", false);

    private volatile int version = 9;

    /** Solo, since every client of the cluster notices an API that comes and goes. */
    @SoloStory
    void itsKindIsReadAfreshAndTheClusterIsNotTakenForRestored(App app, Environment env) throws IOException {
        register(app, env);
        ApiServer api = ApiClients.connect(env.cluster().controllerKubeconfig());
        env.onCleanup(api::close);
        eventually(() -> assertThat(api.find(GAUGES.path(""))).isPresent());
        List<String> heard = new CopyOnWriteArrayList<>();
        Subscription subscription = new Watches().subscribe(api, GAUGES, "", new Watches.Listener() {
            @Override
            public void onEvent(ObjectEvent event) {
                heard.add(event.version());
            }

            @Override
            public void versionsReset() {
                heard.add("rewound");
            }
        });
        env.onCleanup(subscription::close);

        // The server refuses every watch, so the client keeps listing and comparing versions.
        assertThatThrownBy(subscription::loadAll).isInstanceOf(ApiException.class);
        version = 3;

        eventually(() -> assertThat(heard).containsExactly("9", "rewound", "3"));
        assertThat(api.restoreDetector().epoch()).isZero();
    }

    private void register(App app, Environment env) throws IOException {
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.setHttpsConfigurator(
                new HttpsConfigurator(PrivateAuthority.create(env.folder()).server()));
        server.createContext("/apis/" + GAUGES.apiVersion(), this::answer);
        server.start();
        env.onCleanup(() -> server.stop(0));
        app.create(SERVICE, object(SERVICE, "gauges", "spec: {type: ExternalName, externalName: localhost}"));
        var registration = app.create(API_SERVICE, object(API_SERVICE, "v1." + GAUGES.group(), """
                spec:
                  group: %s
                  version: v1
                  groupPriorityMinimum: 100
                  versionPriority: 100
                  insecureSkipTLSVerify: true
                  service: {namespace: %s, name: gauges, port: %d}
                """.formatted(
                        GAUGES.group(), app.namespace(), server.getAddress().getPort())));
        env.onCleanup(registration::delete);
        registration.await(".status.conditions[type=\"Available\"].status", "True");
    }

    private void answer(HttpExchange exchange) throws IOException {
        String request = exchange.getRequestURI().toString();
        String body = request.contains("/gauges") ? """
                {"metadata": {"resourceVersion": "%d"}, "items": [{"metadata": {"name": "orders", "resourceVersion": "%1$d"}}]}
                """.formatted(version) : """
                {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": "%s", "resources": []}
                """.formatted(GAUGES.apiVersion());
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(request.contains("watch=true") ? 405 : 200, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}

package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.fixtures.Values.base64;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A mutating admission webhook on loopback HTTPS that puts a registry before an image that lacks it. */
final class MirrorWebhook {
    private static final String MIRROR = "mirror.example/";
    private static final Kind CONFIGURATION =
            Kind.clusterWide("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration");

    private MirrorWebhook() {}

    /** Serves the app's namespace until the story ends, also for the custom kinds of {@link ThreeKinds}. */
    static void register(App app, Environment env, Path configuration) throws IOException {
        PrivateAuthority authority = PrivateAuthority.create(env.folder());
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(authority.server()));
        server.createContext("/", MirrorWebhook::review);
        server.start();
        env.onCleanup(() -> server.stop(0));

        Fixture registration = new Fixture((ObjectNode) yaml(Files.readString(configuration)))
                .with(".metadata.name", app.name())
                .with(
                        ".webhooks[0].clientConfig.url",
                        "https://127.0.0.1:" + server.getAddress().getPort())
                .with(".webhooks[0].clientConfig.caBundle", base64(authority.pem()))
                .with(
                        ".webhooks[0].namespaceSelector.matchLabels",
                        Map.of("kubernetes.io/metadata.name", app.namespace()))
                .with(
                        ".webhooks[0].rules[1]",
                        yaml("{apiGroups: [%s], apiVersions: [v1], resources: ['*'], operations: [UPDATE]}"
                                .formatted(ThreeKinds.TYPED.group())));
        env.onCleanup(app.create(CONFIGURATION, registration)::delete);
    }

    private static void review(HttpExchange exchange) throws IOException {
        try (exchange) {
            ObjectNode review =
                    (ObjectNode) Json.parse(exchange.getRequestBody().readAllBytes());
            JsonNode request = review.remove("request");
            ArrayNode patch = Json.array();
            for (String pointer : List.of("/spec/template/spec/containers/0/image", "/data/image")) {
                String image = Json.text(request.path("object").at(pointer));
                if (!image.isEmpty() && !image.startsWith(MIRROR)) {
                    patch.addObject().put("op", "replace").put("path", pointer).put("value", MIRROR + image);
                }
            }
            review.putObject("response")
                    .put("uid", Json.text(request, "uid"))
                    .put("allowed", true)
                    .put("patchType", "JSONPatch")
                    .put("patch", base64(Json.print(patch)));
            byte[] answer = Json.bytes(review);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
        }
    }
}

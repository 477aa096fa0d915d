package dev.roundtrip.e2e.stories;

import static dev.roundtrip.controller.cluster.Resource.CONFIG_MAPS;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.Fixture.configMap;
import static dev.roundtrip.e2e.harness.Kind.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Parallel;
import dev.roundtrip.e2e.controlplane.Throttle;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Scene;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The controller's client against the real API server. */
class ApiClientIT {
    @Story
    void aRotatedTokenIsTakenUpWithoutARestart(App app, Scene scene) throws IOException {
        Path folder = scene.folder();
        String settings = CONFIG_MAPS.path(
                app.namespace(),
                app.create(CONFIG_MAP, configMap("settings", "1")).name());
        Path inline = kubeconfig(scene, folder.resolve("inline"), "token: expired");
        Path apart = kubeconfig(scene, folder.resolve("apart"), "tokenFile: token");
        Folders.write(folder.resolve("token"), "expired");
        try (ApiServer first = ApiServer.connect(inline, null);
                ApiServer second = ApiServer.connect(apart, null)) {
            String token = reader(app);
            kubeconfig(scene, inline, "token: " + token);
            Folders.write(folder.resolve("token"), token + "\n");

            for (ApiServer api : List.of(first, second)) {
                assertThat(api.find(settings)).isPresent();
                assertThat(api.kubeconfig()).as("what Helm is given").contains(token);
            }
        }
    }

    @Story
    void aKubeconfigImpersonatesAsForKubectlButLendsATenantNothing(Scene scene) throws IOException {
        Path kubeconfig = kubeconfig(scene, scene.folder().resolve("config"), "$0, as: auditor, as-groups: [a, b]");
        try (ApiServer api = ApiServer.connect(kubeconfig, null)) {
            assertThat(identity(api, scene)).isEqualTo("auditor [a, b, system:authenticated]");
            assertThat(identity(api.as("tenant"), scene)).isEqualTo("tenant [system:authenticated]");
        }
    }

    /** Who the server takes it for, which must be the same for a program that is given its kubeconfig. */
    private static String identity(ApiServer api, Scene scene) {
        JsonNode own = api.create("/apis/authentication.k8s.io/v1/selfsubjectreviews", Json.object())
                .path("status")
                .path("userInfo");
        Path given = Folders.write(scene.folder().resolve("given"), api.kubeconfig());
        assertThat(Json.parse(scene.kubectl().run("--kubeconfig", given.toString(), "auth", "whoami", "-o", "json"))
                        .path("status")
                        .path("userInfo"))
                .isEqualTo(own);
        return Json.text(own, "username") + " "
                + own.path("groups").valueStream().map(JsonNode::asString).toList();
    }

    @Story
    void aThrottledRequestIsSentAgain(App app, Scene scene) throws IOException {
        Path kubeconfig = kubeconfig(scene, scene.folder().resolve("reader"), "token: " + reader(app));
        String name = scene.uniqueName();
        try (ApiServer api = ApiServer.connect(kubeconfig, null);
                Throttle _ =
                        Throttle.start(scene.api(), name, "system:serviceaccount:" + app.namespace() + ":reader")) {
            eventually(() -> {
                // This throws if any of them is refused for good.
                Parallel.forEach(List.of(1, 2, 3), 3, _ -> api.names(CONFIG_MAPS, app.namespace(), ""));

                assertThat(scene.kubectl()
                                .run("get", "--raw", "/metrics")
                                .lines()
                                .filter(line -> line.startsWith("apiserver_flowcontrol_rejected")))
                        .anyMatch(line -> line.contains(name));
            });
        }
    }

    private static String reader(App app) {
        app.kubectl("create", "serviceaccount", "reader");
        app.kubectl(
                "create",
                "rolebinding",
                "reader",
                "--clusterrole=cluster-admin",
                "--serviceaccount",
                app.namespace() + ":reader");
        return app.kubectl("create", "token", "reader").strip();
    }

    private static Path kubeconfig(Scene scene, Path file, String login) throws IOException {
        return Folders.write(
                file, Files.readString(scene.cluster().kubeconfig()).replaceFirst("token: \"[^\"]*\"", login));
    }
}

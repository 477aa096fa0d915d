package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * Apps of a ConfigMap of 1 KB, a ServiceAccount, a Service and a Deployment, in one namespace, with a file for each object and
 * a folder for each app. The Deployments have no replicas, since nothing here could run a Pod.
 */
record Workload(String namespace, int size) {
    static final int OBJECTS_IN_APP = 4;

    List<JsonNode> objects() {
        return IntStream.range(0, size / OBJECTS_IN_APP)
                .mapToObj(app -> List.of(configMap(app, "0"), serviceAccount(app), service(app), deployment(app)))
                .flatMap(List::stream)
                .toList();
    }

    void write(Path folder) {
        objects().forEach(object -> write(folder, object));
    }

    /** Makes the folder a kustomization of the files that {@link #write} wrote. */
    void kustomize(Path folder) {
        Folders.write(
                folder.resolve("kustomization.yaml"),
                objects().stream()
                        .map(object -> "- " + fileOf(object) + "\n")
                        .collect(Collectors.joining("", "resources:\n", "")));
    }

    static void write(Path folder, JsonNode object) {
        Folders.write(folder.resolve(fileOf(object)), new String(YamlWriter.write(object), StandardCharsets.UTF_8));
    }

    static String appName(int app) {
        return "app-%04d".formatted(app);
    }

    static String folderOf(int app) {
        return "group-%02d/%s".formatted(app / 100, appName(app));
    }

    private static String fileOf(JsonNode object) {
        int app = Integer.parseInt(Json.text(object, "metadata", "name").substring("app-".length()));
        return folderOf(app) + "/" + Json.text(object, "kind").toLowerCase(Locale.ROOT) + ".yaml";
    }

    static String pathOf(JsonNode object) {
        return "/%s/namespaces/%s/%ss/%s"
                .formatted(
                        Json.text(object, "apiVersion").equals("v1") ? "api/v1" : "apis/apps/v1",
                        Json.text(object, "metadata", "namespace"),
                        Json.text(object, "kind").toLowerCase(Locale.ROOT),
                        Json.text(object, "metadata", "name"));
    }

    String configMaps() {
        return "/api/v1/namespaces/" + namespace + "/configmaps";
    }

    /** Its data is random, so that compression does not improve the results. */
    JsonNode configMap(int app, String release) {
        byte[] filling = new byte[500];
        new Random(app).nextBytes(filling);
        return object(
                "v1", "ConfigMap", app, """
                , "data": {"release": "%s", "settings": "%s"}
                """.formatted(release, HexFormat.of().formatHex(filling)));
    }

    private JsonNode serviceAccount(int app) {
        return object("v1", "ServiceAccount", app, "");
    }

    private JsonNode service(int app) {
        return object("v1", "Service", app, """
                , "spec": {"selector": {"app": "%s"}, "ports": [{"name": "http", "port": 80, "targetPort": 8080}]}
                """.formatted(appName(app)));
    }

    private JsonNode deployment(int app) {
        return object("apps/v1", "Deployment", app, """
                , "spec": {"replicas": 0, "selector": {"matchLabels": {"app": "%1$s"}}, "template": {
                  "metadata": {"labels": {"app": "%1$s"}},
                  "spec": {"serviceAccountName": "%1$s", "containers": [{
                    "name": "app", "image": "registry.example/%1$s:1", "ports": [{"containerPort": 8080}],
                    "envFrom": [{"configMapRef": {"name": "%1$s"}}],
                    "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}}}]}}}
                """.formatted(appName(app)));
    }

    private JsonNode object(String apiVersion, String kind, int app, String rest) {
        return Json.parse("""
                {"apiVersion": "%s", "kind": "%s", "metadata": {"namespace": "%s", "name": "%4$s", "labels": {"app": "%4$s"}}%5$s}
                """.formatted(apiVersion, kind, namespace, appName(app), rest));
    }
}

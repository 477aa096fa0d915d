package dev.roundtrip.e2e.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Sandbox;
import dev.roundtrip.renderer.manifest.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that a release left behind for one app: its objects, its GitSync and checkpoint, and both branches of its
 * repository. An API server assigns UIDs itself, so a replay puts each new UID wherever the old one stood, and changes
 * nothing else.
 */
final class Snapshot {
    static final Kind ROUTE = Kind.namespaced("release.example.test/v1", "Route");

    private static final List<Kind> KINDS = List.of(Kind.CONFIG_MAP, Kind.SECRET, Kind.DEPLOYMENT, ROUTE);
    private static final String DIGEST_KEY = "roundtrip-digest-key";

    private final Path folder;
    private final JsonNode cluster;
    private final Map<String, String> renamed = new HashMap<>();

    Snapshot(Path folder) {
        this.folder = folder;
        this.cluster = Json.parse(read("cluster.json"));
    }

    static void capture(App app, Environment env, Path folder) {
        ObjectNode cluster = Json.object().put("uid", clusterUid(env));
        cluster.set("gitSync", app.gitSync().get());
        ArrayNode objects = cluster.putArray("objects");
        for (Kind kind : KINDS) {
            app.names(kind).stream()
                    .map(name -> app.object(kind, name).get())
                    .filter(object -> object.at("/metadata/annotations").has("roundtrip.dev/sync"))
                    .forEach(objects::add);
        }
        ArrayNode inputs = cluster.putArray("inputs");
        List.of(DIGEST_KEY, app.name() + "-variables").stream()
                .map(name -> new Resource(env, Kind.SECRET, Sandbox.HOME, name).get())
                .filter(JsonNode::isObject)
                .forEach(inputs::add);
        String label = "roundtrip.dev/record%3D" + app.gitSync().uid();
        cluster.set(
                "checkpoint",
                env.api()
                        .get(Kind.SECRET.collection(Sandbox.HOME) + "?labelSelector=" + label)
                        .path("items"));
        Folders.write(folder.resolve("cluster.json"), cluster.toPrettyString() + "\n");
        for (String branch : List.of("main", "state")) {
            Folders.write(
                    folder.resolve(branch + ".git-export"), app.repo().bare().run("fast-export", branch));
        }
    }

    /** The GitSync as it was captured. */
    JsonNode gitSync() {
        return cluster.path("gitSync");
    }

    /** Puts everything back while no controller runs. The GitSync gets the URL and login of its new repository. */
    void replay(App app, Environment env) {
        renamed.put(Json.text(cluster, "uid"), clusterUid(env));
        for (JsonNode secret : cluster.path("inputs")) {
            new Resource(env, Kind.SECRET, Sandbox.HOME, Json.text(secret, "metadata", "name")).delete();
            create(env, Kind.SECRET, secret);
        }
        for (JsonNode object : cluster.path("objects")) {
            KINDS.stream()
                    .filter(kind -> kind.kind().equals(Json.text(object, "kind")))
                    .forEach(kind -> create(env, kind, object));
        }
        for (String branch : List.of("main", "state")) {
            app.repo().bare().reading(renamed(read(branch + ".git-export"))).run("fast-import", "--quiet");
        }
        replayGitSync(app, env);
        for (JsonNode chunk : cluster.path("checkpoint")) {
            ObjectNode secret = (ObjectNode) Json.parse(renamed(Json.print(chunk)));
            secret.withObjectProperty("data").put("record", renamedInside(Json.text(chunk, "data", "record")));
            create(env, Kind.SECRET, secret);
        }
    }

    private void replayGitSync(App app, Environment env) {
        ObjectNode spec = (ObjectNode) gitSync().path("spec").deepCopy();
        spec.withObjectProperty("source").remove(List.of("url", "secretRef"));
        app.configure(Json.print(spec)).requestSync();
        app.gitSync()
                .patchAs(
                        "roundtrip",
                        "metadata: {finalizers: %s}".formatted(gitSync().at("/metadata/finalizers")));

        String uid = Json.text(gitSync(), "metadata", "uid");
        renamed.put(uid, app.gitSync().uid());
        renamed.put(nameSuffix(uid), nameSuffix(app.gitSync().uid()));
        ObjectNode status = (ObjectNode) gitSync().path("status").deepCopy();
        status.put("stateRevision", app.repo().tip("state"));
        String path = Kind.GIT_SYNC.collection(Sandbox.HOME) + "/" + app.name() + "/status";
        env.api().patch(path, "roundtrip", Json.object().set("status", status));
    }

    /** The server ignores managedFields on a creation, so they follow in a patch. */
    private void create(Environment env, Kind kind, JsonNode stored) {
        ObjectNode object = (ObjectNode) stored.deepCopy();
        object.put("apiVersion", kind.apiVersion()).put("kind", kind.kind()).remove("status");
        object.withObjectProperty("metadata").remove(List.of("uid", "resourceVersion", "managedFields"));
        String collection = kind.collection(Json.text(stored, "metadata", "namespace"));
        JsonNode created = env.api().create(collection, object);
        renamed.put(Json.text(stored, "metadata", "uid"), Json.text(created, "metadata", "uid"));

        ObjectNode owners = Json.object();
        owners.putObject("metadata").set("managedFields", stored.at("/metadata/managedFields"));
        env.api().patch(collection + "/" + Json.text(stored, "metadata", "name"), "replay", owners);
    }

    private String renamed(String text) {
        for (Map.Entry<String, String> name : renamed.entrySet()) {
            text = text.replace(name.getKey(), name.getValue());
        }
        return text;
    }

    private String renamedInside(String chunk) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var in = new GZIPInputStream(
                        new ByteArrayInputStream(Base64.getDecoder().decode(chunk)));
                var out = new GZIPOutputStream(bytes)) {
            out.write(renamed(new String(in.readAllBytes(), UTF_8)).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    /** The part of a checkpoint Secret's name that comes from the GitSync's UID. */
    private static String nameSuffix(String uid) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(uid.getBytes(UTF_8)), 0, 5);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String clusterUid(Environment env) {
        return new Resource(env, Kind.NAMESPACE, "", "kube-system").uid();
    }

    private String read(String file) {
        try {
            return Files.readString(folder.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

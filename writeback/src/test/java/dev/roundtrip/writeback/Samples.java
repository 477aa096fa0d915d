package dev.roundtrip.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.Author;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.FieldEdit;
import dev.roundtrip.writeback.model.FieldRecord;
import dev.roundtrip.writeback.model.FolderSummary;
import dev.roundtrip.writeback.model.ObjectRecord;
import dev.roundtrip.writeback.model.Observation;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Objects and observations for tests. */
public final class Samples {
    static final String REVISION = "0123456789abcdef0123456789abcdef01234567";
    public static final Actor ADA = Actor.of(new Author("Ada", "ada@example.test"));
    static final FieldPath REPLICAS = FieldPath.of("spec", "replicas");
    public static final byte[] KEY = "the cluster's key".getBytes(UTF_8);

    private Samples() {}

    public static JsonNode yaml(String text) {
        return YamlReader.read("sample", text.getBytes(UTF_8));
    }

    public static Manifest manifest(String yaml) {
        return Manifest.of((ObjectNode) yaml(yaml));
    }

    /** An object called shop/web, with the given further fields. */
    public static Manifest object(String kind, String fields) {
        return manifest("apiVersion: v1\nkind: " + kind + "\nmetadata: {name: web, namespace: shop}\n" + fields);
    }

    static Manifest deployment(String name, int replicas) {
        return manifest(
                "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s, namespace: shop}\nspec: {replicas: %d}"
                        .formatted(name, replicas));
    }

    static ObjectRecord applied(Manifest manifest) {
        return new ObjectRecord(manifest.key(), manifest, manifest, List.of());
    }

    static FolderSummary summary(String health, FolderSummary.Field... fields) {
        return new FolderSummary(
                "https://git.example.test/deploy.git", "shop", REVISION, "Apply", health, 1, List.of(fields), "");
    }

    static Observation deploy(Manifest... manifests) {
        return new Observation(
                Cause.DEPLOY,
                ADA,
                REVISION,
                "Open the shop",
                Arrays.stream(manifests).map(Samples::applied).toList(),
                List.of(),
                Arrays.stream(manifests).map(m -> FieldEdit.created(m.key())).toList(),
                summary("Healthy"),
                Optional.empty());
    }

    /** A Deployment for which Git says 2 replicas is scaled. */
    static Observation scale(Cause cause, String manager, String name, int from, int to) {
        return change(cause, manager, deployment(name, 2), deployment(name, from), deployment(name, to), REPLICAS);
    }

    static Observation change(
            Cause cause, String manager, Manifest desired, Manifest before, Manifest after, FieldPath path) {
        JsonNode value = path.get(after.tree());
        List<FieldRecord> kept = desired.equals(after)
                ? List.of()
                : List.of(new FieldRecord(path, manager, path.get(desired.tree()), value, "kept"));
        return new Observation(
                cause,
                new Actor.FieldManager(manager),
                REVISION,
                "",
                List.of(new ObjectRecord(after.key(), desired, after, kept)),
                List.of(),
                List.of(new FieldEdit(after.key(), path, path.get(before.tree()), value)),
                summary(
                        "Healthy",
                        kept.stream()
                                .map(field -> new FolderSummary.Field(after.key(), field))
                                .toArray(FolderSummary.Field[]::new)),
                Optional.empty());
    }

    static JsonNode number(int value) {
        return Json.parse(Integer.toString(value));
    }
}

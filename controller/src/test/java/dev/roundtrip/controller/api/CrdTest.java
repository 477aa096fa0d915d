package dev.roundtrip.controller.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CrdTest {
    private static final String GENERATED = "META-INF/fabric8/gitsyncs.roundtrip.dev-v1.yml";

    @Test
    void theCommittedCrdIsTheGeneratedOne() throws IOException {
        assertThat(Files.readString(Path.of("../deploy/manifests/crd.yaml")))
                .withFailMessage(
                        "The CRD is stale. Run: cp controller/target/classes/%s deploy/manifests/crd.yaml", GENERATED)
                .isEqualTo(new String(generated(), UTF_8));
    }

    @Test
    void everyFieldHasADescription() throws IOException {
        assertThat(fields())
                .hasSizeGreaterThan(50)
                .allSatisfy((path, field) ->
                        assertThat(Json.text(field, "description")).as(path).endsWith("."));
    }

    static JsonNode schema() throws IOException {
        return YamlReader.read(GENERATED, generated()).at("/spec/versions/0/schema/openAPIV3Schema");
    }

    private static Map<String, JsonNode> fields() throws IOException {
        Map<String, JsonNode> fields = new TreeMap<>();
        collect("", schema(), fields);
        return fields;
    }

    private static void collect(String path, JsonNode schema, Map<String, JsonNode> fields) {
        (schema.has("items") ? schema.path("items") : schema).path("properties").forEachEntry((name, field) -> {
            fields.put(path + "." + name, field);
            collect(path + "." + name, field, fields);
        });
    }

    private static byte[] generated() throws IOException {
        try (InputStream in = GitSync.class.getResourceAsStream("/" + GENERATED)) {
            return in.readAllBytes();
        }
    }
}

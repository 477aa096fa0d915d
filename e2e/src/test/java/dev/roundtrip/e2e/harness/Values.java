package dev.roundtrip.e2e.harness;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Writing and reading trees in few words. YAML goes through stock Jackson, not through the codec under test. */
public final class Values {
    static final YAMLMapper YAML = new YAMLMapper();

    private Values() {}

    public static JsonNode yaml(String text) {
        return text.isEmpty() ? Json.ABSENT : YAML.readTree(text);
    }

    /** What is at a field path: a scalar as plain text, anything else as JSON, nothing as the empty string. */
    public static String at(JsonNode root, String path) {
        JsonNode node = FieldPath.parse(path).get(root);
        if (node.isMissingNode()) {
            return "";
        }
        return node.isString() ? node.stringValue() : Json.print(node);
    }

    public static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }
}

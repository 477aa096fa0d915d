package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.json.ApiJson;
import dev.roundtrip.renderer.manifest.FieldPath;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import tools.jackson.databind.JsonNode;

/** Some objects, or a place in each. */
@ValidationRule(value = SchemaRules.PATH_RULE, fieldPath = ".path", messageExpression = SchemaRules.PATH_MESSAGE)
public record FieldSelector(
        @JsonPropertyDescription("The kind of object, where * stands for any text. Default: *.")
        String kind,

        @JsonPropertyDescription("The object's name, where * stands for any text. Default: *.")
        String name,

        @Size(max = 512) @JsonPropertyDescription("A field path like .data.heartbeat, which covers all below it.")
        String path) {

    static FieldSelector read(JsonNode selector) {
        return new FieldSelector(
                ApiJson.text(selector, "kind", "*"),
                ApiJson.text(selector, "name", "*"),
                ApiJson.text(selector, "path", "*"));
    }

    /**
     * {@link FieldPath#ROOT} for the whole object.
     *
     * @throws IllegalArgumentException for a path that {@link GitSyncSpec#validationErrors} reports
     */
    public FieldPath fieldPath() {
        return FieldPath.parse(path);
    }
}

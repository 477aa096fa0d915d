package dev.roundtrip.controller.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.renderer.manifest.FieldPath;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import tools.jackson.databind.JsonNode;

/** Some objects, or a place in each. */
@ValidationRule(value = Syntax.PATH_RULE, fieldPath = ".path", messageExpression = Syntax.PATH_MESSAGE)
public record FieldSelector(
        @JsonPropertyDescription("The kind of object, where * stands for any text. Default: *.")
        String kind,

        @JsonPropertyDescription("The object's name, where * stands for any text. Default: *.")
        String name,

        @Size(max = 512) @JsonPropertyDescription("A field path like .data.heartbeat, which covers all below it.")
        String path) {

    static FieldSelector read(JsonNode selector) {
        return new FieldSelector(
                Wire.text(selector, "kind", "*"), Wire.text(selector, "name", "*"), Wire.text(selector, "path", "*"));
    }

    /**
     * {@link FieldPath#ROOT} for the whole object.
     *
     * @throws IllegalArgumentException for a path that {@link GitSyncSpec#faults} reports
     */
    public FieldPath fieldPath() {
        return FieldPath.parse(path);
    }
}

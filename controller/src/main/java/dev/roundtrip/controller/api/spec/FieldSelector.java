package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.json.Fallback;
import dev.roundtrip.renderer.manifest.FieldPath;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;

/** Selects objects, or a field in each of them. */
@ValidationRule(value = SchemaRules.PATH_RULE, fieldPath = ".path", messageExpression = SchemaRules.PATH_MESSAGE)
public record FieldSelector(
        @Fallback("*") @JsonPropertyDescription("The kind of object, where * stands for any text. Default: *.")
        String kind,

        @Fallback("*") @JsonPropertyDescription("The object's name, where * stands for any text. Default: *.")
        String name,

        @Size(max = 512)
        @Fallback("*")
        @JsonPropertyDescription("A field path like .data.heartbeat, which covers all below it.")
        String path) {

    /**
     * {@link FieldPath#ROOT} for the whole object.
     *
     * @throws IllegalArgumentException for a path that {@link GitSyncSpec#validationErrors} reports
     */
    public FieldPath fieldPath() {
        return FieldPath.parse(path);
    }
}

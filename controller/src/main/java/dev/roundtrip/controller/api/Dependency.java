package dev.roundtrip.controller.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.renderer.manifest.Json;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import tools.jackson.databind.JsonNode;

/** Another GitSync, which must be applied and healthy first. */
public record Dependency(
        @Required @Pattern(Syntax.SUBDOMAIN) @Size(max = 253) @JsonPropertyDescription("The name of a GitSync.")
        String name,

        @Pattern(Syntax.LABEL) @Size(max = 63) @JsonPropertyDescription("Its namespace. Default: this GitSync's.")
        String namespace) {
    static Dependency read(JsonNode dependency) {
        return new Dependency(Json.text(dependency, "name"), Json.text(dependency, "namespace"));
    }
}

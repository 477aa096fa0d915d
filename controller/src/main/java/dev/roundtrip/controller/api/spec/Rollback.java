package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import tools.jackson.databind.JsonNode;

/** What a GitSync is pinned to. */
public record Rollback(
        @Required @Pattern("^[0-9a-f]{40}$") @JsonPropertyDescription("The full hash of the source commit to deploy.")
        String commit,

        @Pattern(Rollback.VERSION)
        @Size(max = 128)
        @JsonPropertyDescription("The version of spec.helm.chart to deploy. Default: as if there were no rollback.")
        String chartVersion,

        @Pattern("^[0-9a-z]+$")
        @Size(max = 32)
        @JsonPropertyDescription(
                "The inputs of an entry in status.history, which then stand in for spec.helm and spec.kustomize. Default: today's.")
        String inputs) {

    public static final String VERSION = "^v?[0-9][-+.0-9A-Za-z]*$";

    static Rollback read(JsonNode rollback) {
        return new Rollback(
                Json.text(rollback, "commit"), Json.text(rollback, "chartVersion"), Json.text(rollback, "inputs"));
    }

    /** As messages name it: {@code 3f2a9c1 with chart 1.2.0}. */
    @Override
    public String toString() {
        return Revision.shortId(commit) + (chartVersion.isEmpty() ? "" : " with chart " + chartVersion);
    }
}

package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.json.ApiJson;
import dev.roundtrip.renderer.manifest.Glob;
import dev.roundtrip.renderer.manifest.Json;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** Kinds of object to record when a managed object owns them. */
public record ChildKind(
        @JsonPropertyDescription("The API group, where * stands for any text. Default: the core group.")
        String group,

        @JsonPropertyDescription("The kind, where * stands for any text. Default: *.")
        String kind) {

    static ChildKind read(JsonNode rule) {
        return new ChildKind(Json.text(rule, "group"), ApiJson.text(rule, "kind", "*"));
    }

    public boolean matches(String otherGroup, String otherKind) {
        return Glob.matches(group, otherGroup)
                && Glob.matches(kind.toLowerCase(Locale.ROOT), otherKind.toLowerCase(Locale.ROOT));
    }
}

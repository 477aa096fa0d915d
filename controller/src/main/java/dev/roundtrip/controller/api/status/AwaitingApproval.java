package dev.roundtrip.controller.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.json.ApiJson;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What {@code roundtrip approve} would let happen. The entries must already be redacted; long lists are cut short here. */
public record AwaitingApproval(
        @JsonPropertyDescription("Stands for exactly these objects. An approval that names another id is void.")
        String id,

        @JsonPropertyDescription("How many prunes and changes wait for roundtrip approve.")
        int count,

        @JsonPropertyDescription("The first 50 of them.") List<String> objects,

        @JsonPropertyDescription("How many objects are held back as data, and go only with --with-data.")
        int dataCount,

        @JsonPropertyDescription("The first 50 of them, each with the reason.")
        List<String> data) {
    public AwaitingApproval {
        objects = clipped(objects);
        data = clipped(data);
    }

    static AwaitingApproval read(JsonNode json) {
        return new AwaitingApproval(
                Json.text(json, "id"),
                json.path("count").asInt(0),
                ApiJson.strings(json, "objects"),
                json.path("dataCount").asInt(0),
                ApiJson.strings(json, "data"));
    }

    private static List<String> clipped(List<String> entries) {
        return entries.stream()
                .limit(GitSyncStatus.LISTED)
                .map(entry -> StatusLimits.truncate(StatusLimits.MESSAGE, entry))
                .toList();
    }
}

package dev.roundtrip.controller.deletion;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.plan.deletion.SchemaChange;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Checks whether a new CustomResourceDefinition would drop a field or a version that stored objects use.
 *
 * @param api the GitSync's own identity, because the result can name other teams' objects
 */
public record CrdChangeGuard(ApiServer api) {
    /** Why the change needs approval, if it does. */
    public Optional<String> lossFrom(JsonNode installed, JsonNode wanted) {
        SchemaChange change = new SchemaChange(installed, wanted);
        JsonNode spec = installed.path("spec");
        for (String version : change.versionsAtRisk()) {
            ApiResource resource = new ApiResource(
                    Json.text(spec, "group") + "/" + version,
                    Json.text(spec, "names", "kind"),
                    Json.text(spec, "names", "plural"),
                    !Json.text(spec, "scope").equals("Cluster"));
            List<String> losses = new ArrayList<>();
            try {
                api.list(resource, "", "", object -> {
                    if (losses.isEmpty()) {
                        change.lossOf(object)
                                .ifPresent(what ->
                                        losses.add("it drops " + what + ", which " + ObjectKey.of(object) + " uses"));
                    }
                });
            } catch (ApiException e) {
                losses.add("it drops a version or a field, and its objects cannot be listed: " + e.text());
            }
            if (!losses.isEmpty()) {
                return Optional.of(losses.getFirst());
            }
        }
        return Optional.empty();
    }
}

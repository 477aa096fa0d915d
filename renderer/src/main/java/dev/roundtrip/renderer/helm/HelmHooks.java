package dev.roundtrip.renderer.helm;

import dev.roundtrip.renderer.manifest.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Filters a chart's hooks. Helm prints all of them, whatever the action. */
final class HelmHooks {
    private static final String HELM = "helm.sh/hook";

    private HelmHooks() {}

    /** Whether the object is needed for this install or upgrade, or for deleting the release afterwards. */
    static boolean belongsTo(boolean upgrade, JsonNode object) {
        JsonNode written = object.path("metadata").path("annotations").path(HELM);
        String action = upgrade ? "upgrade" : "install";
        Set<String> wanted = Set.of("pre-" + action, "post-" + action, "pre-delete", "post-delete");
        List<String> events =
                Arrays.asList(Json.text(written).toLowerCase(Locale.ROOT).split(",", -1));
        return written.isMissingNode() || events.stream().map(String::strip).anyMatch(wanted::contains);
    }
}

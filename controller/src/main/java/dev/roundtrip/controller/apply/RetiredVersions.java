package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.write.OtherApiVersions;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The API versions that an object's managedFields name, and that its CRD no longer has. */
public final class RetiredVersions {
    private RetiredVersions() {}

    /** The versions at which the object cannot be read. Only a custom resource with other versions costs a request. */
    static Set<String> of(ApiServer api, WriteView view) {
        ObjectNode live = Objects.requireNonNull(view.live());
        ObjectKey key = ObjectKey.of(live);
        if (!CloudKinds.isCustom(key)) {
            return Set.of();
        }
        String current = Json.text(live, "apiVersion");
        String rest = view.path().substring(("/apis/" + current).length());
        return ObjectMeta.managedFields(live)
                .map(entry -> Json.text(entry, "apiVersion"))
                .distinct()
                .filter(version -> !version.equals(current))
                .filter(version -> !ObjectKey.groupOf(version).equals(key.group())
                        || api.find("/apis/" + version + rest).isEmpty())
                .collect(Collectors.toSet());
    }

    /** Edits a patch that rewrites managedFields. If it left such a version there, the server would erase all entries. */
    public static ArrayNode relabel(ApiServer api, WriteView view, ArrayNode patch) {
        for (JsonNode operation : patch) {
            if (Json.text(operation, "op").equals("add")
                    && Json.text(operation, "path").equals("/metadata/managedFields")
                    && operation.path("value") instanceof ArrayNode entries) {
                OtherApiVersions.relabel(
                        entries, of(api, view), Json.text(Objects.requireNonNull(view.live()), "apiVersion"));
            }
        }
        return patch;
    }
}

package dev.roundtrip.renderer.manifest;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Checks the repeated keys of one map. As in kubectl the last one wins, unless the keys show that two manifests have
 * run together. The object that was lost would then be pruned.
 */
final class RepeatedKeys {
    private static final int DOCUMENT = 0;
    private static final int LIST_ITEM = 2;

    private final int depth;
    private boolean kind;
    private boolean metadata;

    RepeatedKeys(int depth) {
        this.depth = depth;
    }

    boolean losesObject(String key, @Nullable JsonNode earlier, JsonNode later) {
        if (earlier == null || (depth != DOCUMENT && depth != LIST_ITEM)) {
            return false;
        }
        kind |= key.equals("kind");
        metadata |= key.equals("metadata");
        return (kind && metadata)
                || switch (key) {
                    case "kind", "items" -> depth == DOCUMENT && !earlier.equals(later);
                    case "metadata" ->
                        earlier.has("name") && !earlier.path("name").equals(later.path("name"));
                    default -> false;
                };
    }
}

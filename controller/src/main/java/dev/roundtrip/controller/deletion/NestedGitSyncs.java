package dev.roundtrip.controller.deletion;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Counts the objects that pruning a GitSync would delete, including those of the GitSyncs that it deploys. */
final class NestedGitSyncs {
    private final ClusterReader reader;
    private @Nullable Map<String, List<GitSync>> byParent;

    NestedGitSyncs(ClusterReader reader) {
        this.reader = reader;
    }

    int objectsDeletedWith(JsonNode object) {
        return ObjectKey.of(object).is(GitSync.GROUP, GitSync.KIND) ? count(GitSync.read(object), new HashSet<>()) : 0;
    }

    private int count(GitSync sync, Set<String> seen) {
        if (!sync.deletesObjects() || !seen.add(sync.id())) {
            return 0;
        }
        return sync.status().objects()
                + children().getOrDefault(sync.id(), List.of()).stream()
                        .mapToInt(child -> count(child, seen))
                        .sum();
    }

    private Map<String, List<GitSync>> children() {
        if (byParent == null) {
            List<GitSync> all = new ArrayList<>();
            try {
                reader.list(ApiResource.GIT_SYNCS, "", object -> all.add(GitSync.read(object)));
            } catch (ApiException e) {
                // The controller may always list GitSyncs. For a user who may not, diff counts only the first level.
                if (!e.isForbidden()) {
                    throw e;
                }
            }
            byParent = all.stream()
                    .collect(Collectors.groupingBy(sync -> sync.annotations().getOrDefault(MetadataKeys.SYNC, "")));
        }
        return byParent;
    }
}

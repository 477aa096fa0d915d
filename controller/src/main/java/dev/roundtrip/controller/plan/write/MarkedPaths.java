package dev.roundtrip.controller.plan.write;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Step;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A set of paths in one tree. It compares nodes by identity, because one list item can be named by different keys. */
final class MarkedPaths {
    /** The marked children of each map or list that leads to a marked path. */
    private final IdentityHashMap<JsonNode, Set<Step>> containers = new IdentityHashMap<>();

    MarkedPaths(List<FieldPath> paths, JsonNode tree) {
        for (FieldPath path : paths) {
            if (path.existsIn(tree)) {
                mark(path, tree);
            }
        }
    }

    private void mark(FieldPath path, JsonNode tree) {
        JsonNode node = tree;
        for (int i = 0; i < path.length(); i++) {
            Step step = path.steps().get(i);
            Set<Step> children = containers.computeIfAbsent(node, _ -> new HashSet<>());
            if (i == path.length() - 1) {
                children.add(step instanceof Step.Item item ? new Step.Index(item.indexIn(node)) : step);
            }
            node = step.from(node);
        }
    }

    /** @param child a field, or a position in a list */
    boolean has(JsonNode parent, Step child) {
        return containers.getOrDefault(parent, Set.of()).contains(child);
    }

    boolean hasBelow(JsonNode node) {
        return containers.containsKey(node);
    }
}

package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Finds the dropped workloads that are operators, by the API groups that dropped roles let their accounts write to. */
public final class DroppedOperators {
    private final Map<ObjectKey, Set<String>> groupsByRole = new HashMap<>();

    /** The roles that are bound to each service account, keyed by {@link ObjectDependencies#rightsOf}. */
    private final Map<ObjectKey, Set<ObjectKey>> roles = new HashMap<>();

    /** Remembers a role or a binding, and ignores any other object. */
    public void add(JsonNode object) {
        ObjectKey key = ObjectKey.of(object);
        if (!key.group().equals(ObjectDependencies.RBAC)) {
            return;
        }
        for (JsonNode rule : object.path("rules")) {
            if (rule.path("verbs")
                    .valueStream()
                    .anyMatch(verb -> Set.of("update", "patch", "*").contains(verb.asString()))) {
                rule.path("apiGroups")
                        .forEach(group -> groupsByRole
                                .computeIfAbsent(key, _ -> new HashSet<>())
                                .add(group.asString()));
            }
        }
        ObjectDependencies.providedBy(object)
                .forEach(rights ->
                        roles.computeIfAbsent(rights, _ -> new HashSet<>()).addAll(ObjectDependencies.of(object)));
    }

    /** The {@link ObjectDependencies} keys that a workload provides as an operator. */
    public Set<ObjectKey> providedBy(JsonNode workload) {
        JsonNode pods = BuiltInKinds.podSpecOf(workload);
        if (pods.isMissingNode()) {
            return Set.of();
        }
        ObjectKey rights = ObjectDependencies.rightsOf(
                ObjectKey.of(workload).namespace(),
                pods.path("serviceAccountName").asString("default"));
        return roles.getOrDefault(rights, Set.of()).stream()
                .flatMap(role -> groupsByRole.getOrDefault(role, Set.of()).stream())
                .map(ObjectDependencies::operatorOf)
                .collect(Collectors.toSet());
    }
}

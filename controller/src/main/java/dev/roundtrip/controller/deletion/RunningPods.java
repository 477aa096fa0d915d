package dev.roundtrip.controller.deletion;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.plan.deletion.ObjectDependencies;
import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds the Pods that still use dropped objects, such as an old ConfigMap during a Deployment's rollout. */
final class RunningPods {
    private static final ApiResource PODS = new ApiResource("v1", "Pod", "pods", true);

    private final ClusterReader reader;
    private final OwnerChains chains;
    private final Map<String, ObjectKey> droppedByUid;
    private final Set<ObjectKey> dropped;
    private final Map<ObjectKey, ObjectKey> users = new HashMap<>();
    private final Map<String, Set<ObjectKey>> needsByOwner = new HashMap<>();

    RunningPods(ClusterReader reader, Map<String, ObjectKey> droppedByUid) {
        this.reader = reader;
        this.chains = new OwnerChains(reader);
        this.droppedByUid = droppedByUid;
        this.dropped = Set.copyOf(droppedByUid.values());
    }

    /**
     * @param toGo the dropped objects that nothing else protects
     * @param rollingOut whether a workload is rolling out. Its old Pods then also delay the deletion of a custom
     *     resource that owns an object they use, as a SealedSecret owns a Secret
     */
    void read(Collection<ObjectKey> toGo, boolean rollingOut, Instant now) {
        Set<String> withOwners = namespaces(toGo, key -> rollingOut && !BuiltInKinds.has(key));
        for (String namespace :
                namespaces(toGo, key -> ObjectDependencies.isForPods(key) || withOwners.contains(key.namespace()))) {
            Map<ObjectKey, ObjectKey> owners = withOwners.contains(namespace) ? droppedOwners(namespace) : Map.of();
            reader.list(PODS, namespace, pod -> {
                if (isAlive(pod, now)) {
                    add(pod, owners);
                }
            });
        }
    }

    Optional<ObjectKey> userOf(ObjectKey key) {
        return Optional.ofNullable(users.get(key));
    }

    /** The dropped objects that are used by the Pods which this object owns, directly or not. */
    Set<ObjectKey> neededFor(String ownerUid) {
        return needsByOwner.getOrDefault(ownerUid, Set.of());
    }

    private void add(JsonNode pod, Map<ObjectKey, ObjectKey> owners) {
        List<ObjectKey> named = ObjectDependencies.of(pod).stream()
                .filter(ObjectDependencies::isForPods)
                .toList();
        List<ObjectKey> direct = named.stream().filter(dropped::contains).toList();
        List<ObjectKey> owning = named.stream()
                .flatMap(key -> Stream.ofNullable(owners.get(key)))
                .toList();
        if (direct.isEmpty() && owning.isEmpty()) {
            return;
        }
        Set<String> ownerUids = chains.of(pod).uids();
        ownerUids.forEach(
                uid -> needsByOwner.computeIfAbsent(uid, _ -> new HashSet<>()).addAll(direct));
        // Custom resources are deleted before workloads, so they cannot wait for a dropped workload's Pods.
        boolean leaving = ownerUids.stream().anyMatch(droppedByUid::containsKey) || dropped.contains(ObjectKey.of(pod));
        Stream.concat(direct.stream(), leaving ? Stream.empty() : owning.stream())
                .forEach(key -> users.putIfAbsent(key, ObjectKey.of(pod)));
    }

    /** Maps each Secret and ConfigMap that garbage collection would delete to the dropped object that owns it. */
    private Map<ObjectKey, ObjectKey> droppedOwners(String namespace) {
        Map<ObjectKey, ObjectKey> owners = new HashMap<>();
        for (ApiResource resource : List.of(ApiResource.SECRETS, ApiResource.CONFIG_MAPS)) {
            reader.listMetadata(
                    resource,
                    namespace,
                    object -> chains.of(object).uids().stream()
                            .flatMap(uid -> Stream.ofNullable(droppedByUid.get(uid)))
                            .forEach(owner -> owners.put(ObjectKey.of(object), owner)));
        }
        return owners;
    }

    private static Set<String> namespaces(Collection<ObjectKey> keys, Predicate<ObjectKey> which) {
        return keys.stream()
                .filter(which)
                .map(ObjectKey::namespace)
                .filter(namespace -> !namespace.isEmpty())
                .collect(Collectors.toSet());
    }

    /** A Pod that still exists after its grace period is on a lost node. */
    private static boolean isAlive(JsonNode pod, Instant now) {
        String deadline = Json.text(pod, "metadata", "deletionTimestamp");
        return !Set.of("Succeeded", "Failed").contains(Json.text(pod, "status", "phase"))
                && (deadline.isEmpty() || now.isBefore(Instant.parse(deadline)));
    }
}

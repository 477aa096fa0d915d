package dev.roundtrip.controller.deletion;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.deletion.DataRules;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.deletion.PruneVerdict;
import dev.roundtrip.controller.plan.deletion.PruneVerdict.Kind;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.renderer.manifest.Listing;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The check before every deletion, whether it prunes, replaces, tears down or clears a hook: would it destroy data,
 * directly or through the garbage collector? The marker {@code roundtrip.dev/prune: "true"} is consent for an object
 * and for all that it owns, bar what is itself protected.
 */
public final class DeletionGuard {
    /**
     * @param declared what Git last declared for it, or null for a hook
     * @param generated whether a chart generated one of its values
     */
    public record Subject(Manifest live, @Nullable Manifest declared, boolean generated) {}

    private record Scope(ApiResource resource, String namespace) {}

    private static final int LISTS_AT_ONCE = 8;
    private static final int LISTED = 10;

    private final ClusterReader reader;
    private final boolean cloudMayGo;

    /** @param cloudMayGo whether there is consent to delete cloud resources */
    public DeletionGuard(ClusterReader reader, boolean cloudMayGo) {
        this.reader = reader;
        this.cloudMayGo = cloudMayGo;
    }

    /** @param approved whether the loss of data has been approved */
    public Optional<PruneVerdict> objection(Subject subject, boolean approved) {
        return objections(List.of(subject), _ -> approved, _ -> false).values().stream()
                .findFirst();
    }

    /**
     * The subjects that must stay: as data, or for good if they own something that is protected.
     *
     * @param approved the subjects whose loss, and that of all the data that they own, has been approved
     * @param staying objects that are not to be deleted, though no marker says so
     */
    public Map<ObjectKey, PruneVerdict> objections(
            Collection<Subject> subjects, Predicate<ObjectKey> approved, Predicate<ObjectKey> staying) {
        Map<ObjectKey, PruneVerdict> objections = new HashMap<>();
        Map<String, ObjectKey> going = new HashMap<>();
        Set<ObjectKey> consented = new HashSet<>();
        OwnerChains chains = new OwnerChains(reader);
        for (Subject subject : subjects) {
            ObjectKey key = subject.live().key();
            ObjectNode live = subject.live().tree();
            chains.remember(live);
            if (approved.test(key) || PruneGuard.allowsDataLoss(live)) {
                consented.add(key);
            }
            ownObjection(subject)
                    .filter(_ -> !approved.test(key))
                    .ifPresentOrElse(
                            why -> objections.put(key, new PruneVerdict(Kind.DATA, why)),
                            () -> going.put(ObjectMeta.uid(live), key));
        }
        if (going.isEmpty()) {
            return objections;
        }
        Queue<String> doubts = new ConcurrentLinkedQueue<>();
        Map<ObjectKey, List<ObjectKey>> losses = new HashMap<>();
        for (ObjectNode dependent : owned(going.values(), doubts)) {
            ObjectKey key = ObjectKey.of(dependent);
            boolean kept = isProtected(dependent, staying);
            if (going.containsKey(ObjectMeta.uid(dependent)) || !(kept || isData(dependent))) {
                continue;
            }
            OwnerChains.Owners owners = chains.of(dependent);
            owners.unreadable().ifPresent(owner -> doubts.add("get " + owner.kind() + " objects"));
            for (ObjectKey owner : owners.uids().stream()
                    .flatMap(uid -> Stream.ofNullable(going.get(uid)))
                    .toList()) {
                if (kept) {
                    objections.putIfAbsent(
                            owner, new PruneVerdict(Kind.KEEP, key + " is to stay, and would be deleted with it"));
                } else if (!consented.contains(owner)) {
                    losses.computeIfAbsent(owner, _ -> new ArrayList<>()).add(key);
                }
            }
        }
        losses.forEach((owner, keys) -> objections.putIfAbsent(
                owner, new PruneVerdict(Kind.DATA, Listing.of(keys, LISTED) + " would be deleted with it")));
        // Operators give their data to their own kinds, so a doubt does not hold back a Service or a ConfigMap.
        doubts.stream()
                .sorted()
                .findFirst()
                .ifPresent(right -> going.values().stream()
                        .filter(key -> !BuiltInKinds.has(key) && !consented.contains(key))
                        .forEach(key -> objections.putIfAbsent(
                                key,
                                new PruneVerdict(Kind.DATA, "it may own data, and there is no right to " + right))));
        return objections;
    }

    /** A controller copies its owner's markers onto a Secret, and makes that Secret again. */
    private static boolean isProtected(JsonNode metadata, Predicate<ObjectKey> staying) {
        ObjectKey key = ObjectKey.of(metadata);
        return !(key.isSecret() && DataRules.isRegenerated(metadata))
                && (staying.test(key)
                        || PruneGuard.objection(metadata, PruneGuard.Occasion.TEARDOWN)
                                .isPresent());
    }

    /** What speaks against deleting the object itself. It asks nothing of the cluster, so it can be repeated at the last moment. */
    public Optional<String> ownObjection(Subject subject) {
        ObjectNode live = subject.live().tree();
        if (PruneGuard.allowsDataLoss(live)) {
            return Optional.empty();
        }
        return DataRules.ofKind(subject.live().key())
                .or(() -> !cloudMayGo && isCloud(live) ? Optional.of(DataRules.CLOUD) : Optional.empty())
                .or(() -> DataRules.ofContent(live, subject.declared(), subject.generated()));
    }

    public boolean isCloud(JsonNode live) {
        ObjectKey key = ObjectKey.of(live);
        return CloudKinds.isCloud(live)
                || reader.kinds()
                        .nearest(key.group(), key.kind(), "")
                        .filter(DeletionGuard::isCloud)
                        .isPresent();
    }

    /** The metadata of what may be data and has an owner, wherever one of these objects could be that owner. */
    private List<ObjectNode> owned(Collection<ObjectKey> owners, Queue<String> doubts) {
        boolean anyCustom = owners.stream().anyMatch(key -> !BuiltInKinds.has(key));
        Queue<ObjectNode> found = new ConcurrentLinkedQueue<>();
        Parallel.forEach(scopes(owners), LISTS_AT_ONCE, scope -> {
            ApiResource resource = scope.resource();
            boolean claims = resource.key("", "").is("", "PersistentVolumeClaim");
            try {
                reader.listMetadata(resource, scope.namespace(), object -> {
                    if (!OwnerChains.referencesOf(object).isEmpty()
                            && !object.path("metadata").has("deletionTimestamp")) {
                        found.add(object);
                    }
                });
            } catch (ApiException e) {
                if (e.isForbidden() && (claims || isCloud(resource))) {
                    doubts.add(
                            "list " + resource.plural() + (resource.group().isEmpty() ? "" : "." + resource.group()));
                } else if (!e.isForbidden() && (claims || anyCustom)) {
                    throw e;
                }
            }
        });
        return found.stream().sorted(Comparator.comparing(ObjectKey::of)).toList();
    }

    /** A namespaced owner can own objects only in its namespace, and a cluster-wide one anywhere. */
    private List<Scope> scopes(Collection<ObjectKey> owners) {
        Set<String> namespaces = owners.stream().map(ObjectKey::namespace).collect(Collectors.toSet());
        Map<ObjectKey, ApiResource> kinds = new HashMap<>();
        reader.currentKinds().all().forEach(resource -> kinds.putIfAbsent(resource.key("", ""), resource));
        return kinds.values().stream()
                .filter(DeletionGuard::mayBeData)
                .flatMap(resource -> namespaces.contains("")
                        ? Stream.of(new Scope(resource, ""))
                        : namespaces.stream().filter(_ -> resource.namespaced()).map(each -> new Scope(resource, each)))
                .toList();
    }

    private static boolean mayBeData(ApiResource resource) {
        ObjectKey kind = resource.key("", "");
        return DataRules.ofKind(kind).isPresent()
                || isCloud(resource)
                || kind.isSecret()
                || kind.is(GitSync.GROUP, GitSync.KIND);
    }

    private boolean isData(JsonNode metadata) {
        if (ObjectKey.of(metadata).isSecret()) {
            return !PruneGuard.allowsDataLoss(metadata)
                    && metadata.at("/metadata/annotations").has(MetadataKeys.SYNC)
                    && !DataRules.isRegenerated(metadata);
        }
        return !PruneGuard.allowsDataLoss(metadata)
                && !(cloudMayGo && isCloud(metadata))
                && !DataRules.isEphemeral(metadata);
    }

    private static boolean isCloud(ApiResource resource) {
        return resource.crossplane() || CloudKinds.isCloudGroup(resource.group());
    }
}

package dev.roundtrip.controller.deletion;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Finds the direct and indirect owners of objects, reading each owner once. */
final class OwnerChains {
    /** @param unreadable an owner that could not be read, and so may have further owners */
    record Owners(Set<String> uids, Optional<ObjectKey> unreadable) {}

    private final ClusterReader reader;
    private final Map<String, JsonNode> referencesByUid = new HashMap<>();
    private final Set<String> forbidden = new HashSet<>();

    OwnerChains(ClusterReader reader) {
        this.reader = reader;
    }

    /** Saves a request for an object that the caller has already read. */
    void remember(JsonNode object) {
        referencesByUid.put(ObjectMeta.uid(object), referencesOf(object));
    }

    Owners of(JsonNode object) {
        String namespace = ObjectKey.of(object).namespace();
        Set<String> uids = new HashSet<>();
        ObjectKey unreadable = null;
        Deque<JsonNode> open = new ArrayDeque<>(referencesOf(object).values());
        while (!open.isEmpty()) {
            JsonNode reference = open.removeFirst();
            String uid = Json.text(reference, "uid");
            if (uids.add(uid)) {
                String apiVersion = Json.text(reference, "apiVersion");
                ObjectKey key = new ObjectKey(
                        ObjectKey.groupOf(apiVersion),
                        Json.text(reference, "kind"),
                        namespace,
                        Json.text(reference, "name"));
                open.addAll(referencesByUid
                        .computeIfAbsent(uid, _ -> read(key, apiVersion, uid))
                        .values());
                unreadable = forbidden.contains(uid) ? key : unreadable;
            }
        }
        return new Owners(uids, Optional.ofNullable(unreadable));
    }

    private JsonNode read(ObjectKey key, String apiVersion, String uid) {
        try {
            return reader.kinds()
                    .nearest(key.group(), key.kind(), apiVersion)
                    .flatMap(resource -> reader.find(resource, key))
                    .filter(owner -> ObjectMeta.uid(owner).equals(uid))
                    .map(OwnerChains::referencesOf)
                    .orElse(Json.ABSENT);
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            forbidden.add(uid);
            return Json.ABSENT;
        }
    }

    static JsonNode referencesOf(JsonNode object) {
        return object.at("/metadata/ownerReferences");
    }
}

package dev.roundtrip.controller.cluster.watch;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.ResourceVersions;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Compares what a feed has delivered with the metadata that the server lists now. Each is used once. */
final class WatchHistoryCheck {
    private static final ApiResource API_SERVICES =
            new ApiResource("apiregistration.k8s.io/v1", "APIService", "apiservices", false);

    private final ApiServer api;
    private final ApiResource resource;
    private final String watched;
    private final boolean wantsAll;

    /** The newest delivered version of each followed object that no list has shown yet. */
    private final Map<ObjectKey, String> unlisted = new HashMap<>();

    private final Set<ObjectKey> unannounced = new HashSet<>();
    private @Nullable String evidence;

    /** @param watched the version up to which the feed has delivered every change */
    WatchHistoryCheck(ApiServer api, ApiResource resource, String watched, List<Subscription> subscriptions) {
        this.api = api;
        this.resource = resource;
        this.watched = watched;
        this.wantsAll = subscriptions.stream().anyMatch(subscription -> subscription.wantsAll);
        subscriptions.forEach(subscription -> subscription.versions.forEach((key, version) ->
                unlisted.merge(key, version, (one, other) -> ResourceVersions.precedes(one, other) ? other : one)));
    }

    void list(String namespace) {
        String listed = api.listMetadata(resource, namespace, "", this::compare);
        if (ResourceVersions.precedes(listed, watched)) {
            evidence = ResourceVersions.wentBack(resource.kind() + " list", watched, listed);
        }
    }

    /** What shows that the kind has gone back, if anything does. */
    Optional<String> evidence() {
        return Optional.ofNullable(evidence);
    }

    /**
     * Whether another server than the cluster's own serves the kind. It may answer from a stale cache, or number each
     * object by itself, so its versions say nothing about the cluster's etcd. False if this client may not ask.
     */
    boolean isOfAggregatedApi() {
        String group = resource.group();
        if (group.isEmpty()) {
            return false;
        }
        String name = resource.apiVersion().substring(group.length() + 1) + "." + group;
        try {
            return api.as("")
                    .find(API_SERVICES.path("", name))
                    .filter(registration -> registration.path("spec").hasNonNull("service"))
                    .isPresent();
        } catch (ApiException e) {
            if (e.isForbidden()) {
                return false;
            }
            throw e;
        }
    }

    /** The objects of which a resumed watch might say nothing, since a restore may have taken them away or brought them back. */
    Set<ObjectKey> keysToReload() {
        Set<ObjectKey> keys = new HashSet<>(unannounced);
        keys.addAll(unlisted.keySet());
        return keys;
    }

    private void compare(ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        String listed = Json.text(object, "metadata", "resourceVersion");
        String known = unlisted.remove(key);
        if (known == null) {
            if (wantsAll && !ResourceVersions.precedes(watched, listed)) {
                unannounced.add(key);
            }
        } else if (ResourceVersions.contradicts(listed, known, watched)) {
            evidence = ResourceVersions.wentBack(resource.kind(), known, listed);
        }
    }
}

package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Hint;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.cluster.Rights;
import dev.roundtrip.controller.sync.ClusterIdentity;
import dev.roundtrip.controller.sync.Inspection;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.CurrentStatus;
import dev.roundtrip.controller.user.Heartbeats;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.secret.Digests;
import java.util.List;
import java.util.Optional;

/** The user's connection, and what is worth keeping from one request to the next. */
final class Session {
    private final ApiServer api;
    private final Discovery discovery;
    private final List<String> connectionFlags;
    private final byte[] digestKey = ClusterIdentity.randomKey();

    /** @param connectionFlags how the user chose the cluster, for the commands that messages suggest */
    Session(ApiServer api, List<String> connectionFlags) {
        this.connectionFlags = List.copyOf(connectionFlags);
        this.api = api;
        this.discovery = new Discovery(api);
    }

    /** The namespace of the GitSync that a request is about. It shares the connection, so do not close it. */
    Cluster cluster(Call call) {
        return new Cluster(api, call.required("namespace"));
    }

    GitSync sync(Call call) {
        return cluster(call).gitSync(call.required("name"));
    }

    CurrentStatus current(GitSync sync) {
        return new CurrentStatus(sync, new Heartbeats(api).of(sync));
    }

    String pastable(String message) {
        return Hint.complete(message, connectionFlags);
    }

    Inspection inspect(GitSync sync) {
        return new Inspection(api, sync, discovery, digestKey);
    }

    /** The object that the page knows as {@code shown}. Empty if the cluster does not serve its kind. */
    Optional<NamedObject> find(Call call, ObjectKey shown) {
        ObjectKey key = Digests.occursIn(shown.toString()) ? inspect(sync(call)).unkeyed(shown) : shown;
        return discovery
                .find(kinds -> kinds.nearest(key.group(), key.kind(), ""))
                .map(resource -> new NamedObject(resource, key));
    }

    boolean mayPatch(Resource resource, String namespace, String name) {
        return Rights.allow(api, "patch", resource, namespace, name);
    }
}

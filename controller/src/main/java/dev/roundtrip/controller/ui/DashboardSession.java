package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.target.ClusterIdentity;
import dev.roundtrip.controller.preview.Inspection;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.CurrentStatus;
import dev.roundtrip.controller.user.HeartbeatReader;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.secret.SecretDigests;
import java.util.List;
import java.util.Optional;

/** The user's connection, and what is worth keeping from one request to the next. */
final class DashboardSession {
    private final ApiServer api;
    private final Discovery discovery;
    private final List<String> connectionFlags;
    private final byte[] digestKey = ClusterIdentity.randomKey();

    /** @param connectionFlags how the user chose the cluster, for the commands that messages suggest */
    DashboardSession(ApiServer api, List<String> connectionFlags) {
        this.connectionFlags = List.copyOf(connectionFlags);
        this.api = api;
        this.discovery = new Discovery(api);
    }

    /** The namespace of the GitSync that a request is about. It shares the connection, so do not close it. */
    ClusterClient cluster(DashboardRequest call) {
        return new ClusterClient(api, call.required("namespace"));
    }

    GitSync sync(DashboardRequest call) {
        return cluster(call).gitSync(call.required("name"));
    }

    CurrentStatus current(GitSync sync) {
        return new CurrentStatus(sync, new HeartbeatReader(api).of(sync));
    }

    String pastable(String message) {
        return CommandHint.addFlags(message, connectionFlags);
    }

    Inspection inspect(GitSync sync) {
        return new Inspection(api, sync, discovery, digestKey);
    }

    /** The object that the page knows as {@code shown}. Empty if the cluster does not serve its kind. */
    Optional<NamedObject> find(DashboardRequest call, ObjectKey shown) {
        ObjectKey key =
                SecretDigests.occursIn(shown.toString()) ? inspect(sync(call)).unkeyed(shown) : shown;
        return discovery
                .find(kinds -> kinds.nearest(key.group(), key.kind(), ""))
                .map(resource -> new NamedObject(resource, key));
    }

    boolean mayPatch(ApiResource resource, String namespace, String name) {
        return AccessReview.isAllowed(api, "patch", resource, namespace, name);
    }
}

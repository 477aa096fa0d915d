package dev.roundtrip.controller.reconcile;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The finalizer that keeps a GitSync until its objects and its state folder have been seen to. */
public final class Finalizers {
    private Finalizers() {}

    public static void add(ApiServer api, GitSync sync) {
        if (!sync.deleting() && !sync.finalizers().contains(MetadataKeys.FINALIZER)) {
            set(api, sync, true);
        }
    }

    public static void remove(ApiServer api, GitSync sync) {
        set(api, sync, false);
    }

    private static void set(ApiServer api, GitSync sync, boolean present) {
        String path = ApiResource.GIT_SYNCS.path(sync.namespace(), sync.name());
        while (true) {
            ObjectNode object = api.find(path).orElse(null);
            GitSync now = object == null ? null : GitSync.read(object);
            if (object == null
                    || now == null
                    || !now.uid().equals(sync.uid())
                    || now.finalizers().contains(MetadataKeys.FINALIZER) == present
                    || (present && now.deleting())) {
                return;
            }
            ObjectNode patch = Json.object();
            ArrayNode finalizers = patch.putObject("metadata")
                    .put("resourceVersion", Json.text(object, "metadata", "resourceVersion"))
                    .putArray("finalizers");
            now.finalizers().stream()
                    .filter(name -> !name.equals(MetadataKeys.FINALIZER))
                    .forEach(finalizers::add);
            if (present) {
                finalizers.add(MetadataKeys.FINALIZER);
            }
            try {
                api.mergePatch(path + GitSync.AS_CONTROLLER, patch);
                return;
            } catch (ApiException e) {
                if (!e.isConflict()) {
                    throw e;
                }
            }
        }
    }
}

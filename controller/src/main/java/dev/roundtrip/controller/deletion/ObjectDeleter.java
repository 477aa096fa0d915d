package dev.roundtrip.controller.deletion;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.restore.ComposedRef;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import tools.jackson.databind.node.ObjectNode;

/**
 * Deletes an object that the {@link DeletionGuard} has checked, and never a newer object of the same name.
 *
 * @param sync the GitSync that deletes, as {@code namespace/name}
 */
public record ObjectDeleter(ApiServer api, String sync) {
    /** @throws ApiException a conflict if the object is no longer the one that was checked */
    public void delete(String path, Manifest live) {
        // A Crossplane composite has no finalizer that waits for its composed resources.
        delete(path, live, ComposedRef.of(live).isEmpty() ? "Background" : "Foreground");
    }

    /** Orphans the objects that this one owns. */
    public void deleteAlone(String path, Manifest live) {
        delete(path, live, "Orphan");
    }

    private void delete(String path, Manifest live, String propagation) {
        ObjectNode tree = live.tree();
        String uid = ObjectMeta.uid(tree);
        if (live.key().is(GitSync.GROUP, GitSync.KIND)) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata").put("uid", uid).putObject("annotations").put(MetadataKeys.DELETED_BY, sync);
            api.mergePatch(path + GitSync.AS_CONTROLLER, patch);
        }
        // The check depended on a Secret's values, so a Secret that has changed since must be checked again.
        String version = live.key().isSecret() ? ObjectMeta.resourceVersion(tree) : "";
        api.delete(path, uid, version, propagation);
    }
}

package dev.roundtrip.controller.release;

import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Tells an app that is already installed from a new one, when there is no checkpoint to say so. */
public final class InstallEvidence {
    private static final List<String> CONTAINERS = List.of(
            "/spec/containers", "/spec/template/spec/containers", "/spec/jobTemplate/spec/template/spec/containers");

    private InstallEvidence() {}

    /**
     * Whether the app is installed if this object exists: it is a workload or a Secret, and no hook. Other objects, such
     * as a Namespace or a CRD, are often created ahead of an install.
     */
    public static boolean provesInstall(Manifest manifest) {
        if (!manifest.hookEvents().isEmpty()) {
            return false;
        }
        if (manifest.key().isSecret()) {
            return true;
        }
        if (!manifest.mentions("\"containers\"")) {
            return false;
        }
        JsonNode object = manifest.tree();
        return CONTAINERS.stream().anyMatch(place -> object.at(place).isArray());
    }
}

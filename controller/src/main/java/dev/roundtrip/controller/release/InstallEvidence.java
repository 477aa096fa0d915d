package dev.roundtrip.controller.release;

import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Detects an app that is already installed, when there is no checkpoint to say so. */
public final class InstallEvidence {
    private static final List<String> CONTAINERS = List.of(
            "/spec/containers", "/spec/template/spec/containers", "/spec/jobTemplate/spec/template/spec/containers");

    private InstallEvidence() {}

    /**
     * Whether the app counts as installed if this object exists. That is true of workloads and Secrets that are not
     * hooks. Other objects, such as a Namespace or a CRD, are often created before an install.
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

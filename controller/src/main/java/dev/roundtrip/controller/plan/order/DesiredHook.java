package dev.roundtrip.controller.plan.order;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;

/** A hook that a render declares. */
public record DesiredHook(Manifest manifest, Hook hook, String origin) {
    /** Its key, with the {@code generateName} if it has no name. */
    public String label() {
        return manifest.key()
                + (manifest.key().name().isEmpty() ? Json.text(manifest.tree(), "metadata", "generateName") : "");
    }

    @Override
    public String toString() {
        return label() + " (" + origin + ")";
    }
}

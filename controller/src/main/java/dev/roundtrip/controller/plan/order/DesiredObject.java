package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;

/**
 * An object that a render declares, with its final name and namespace.
 *
 * @param origin the file or template that it comes from
 * @param error why the manifest cannot be applied, or the empty string
 * @param chartCrd whether it comes from a chart's {@code crds/}, which several charts may share
 */
public record DesiredObject(
        Manifest manifest,
        String origin,
        List<String> notices,
        String error,
        int wave,
        WritePolicy policy,
        boolean chartCrd) {
    public ObjectKey key() {
        return manifest.key();
    }

    @Override
    public String toString() {
        return key() + " (" + origin + ")";
    }
}

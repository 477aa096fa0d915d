package dev.roundtrip.renderer;

import dev.roundtrip.renderer.manifest.Manifest;

/**
 * @param manifest only a hook's can have an empty name, and then it has {@code generateName}. A hook can also share
 *     its key with an object that is no hook, or with a hook of other events
 * @param origin the file and line, as in {@code apps/web.yaml:12}, or the kustomization file or the template
 * @param chartCrd whether it comes from the {@code crds/} folder of a chart
 */
public record Rendered(Manifest manifest, String origin, boolean chartCrd) {
    public Rendered(Manifest manifest, String origin) {
        this(manifest, origin, false);
    }

    Rendered with(Manifest changed) {
        return new Rendered(changed, origin, chartCrd);
    }
}

package dev.roundtrip.renderer.model;

import dev.roundtrip.renderer.manifest.Manifest;

/**
 * @param manifest only a hook's can have an empty name, and then it has {@code generateName}. A hook can also share
 *     its key with an object that is no hook, or with a hook of other events
 * @param origin the file and line, as in {@code apps/web.yaml:12}, or the kustomization file or the template
 * @param chartCrd whether it comes from the {@code crds/} folder of a chart
 */
public record RenderedObject(Manifest manifest, String origin, boolean chartCrd) {
    public RenderedObject(Manifest manifest, String origin) {
        this(manifest, origin, false);
    }

    public RenderedObject with(Manifest changed) {
        return new RenderedObject(changed, origin, chartCrd);
    }
}

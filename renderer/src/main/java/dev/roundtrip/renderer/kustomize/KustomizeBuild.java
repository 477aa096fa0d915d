package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.files.ConfinedTree;
import dev.roundtrip.renderer.model.RenderResult;
import java.util.Set;

/**
 * What Kustomize made, and from what.
 *
 * @param resources the files and folders whose objects it took in
 * @param patches the files and folders that it read as patches or as plugin settings
 * @param matches which of its patches and images match nothing. The rendering has those notices too
 */
public record KustomizeBuild(
        RenderResult rendering,
        ConfinedTree.Inputs inputs,
        Set<String> resources,
        Set<String> patches,
        MatchCheck.Result matches) {
    public KustomizeBuild {
        resources = Set.copyOf(resources);
        patches = Set.copyOf(patches);
    }

    KustomizeBuild with(RenderResult other) {
        return new KustomizeBuild(other, inputs, resources, patches, matches);
    }
}

package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.files.ConfinedTree;
import dev.roundtrip.renderer.model.RenderResult;
import java.util.Set;

/**
 * The output and the inputs of a Kustomize build.
 *
 * @param resources the files and folders whose objects it included
 * @param patches the files and folders that it read as patches or as plugin configurations
 * @param matches the patches and images that match nothing. The rendering has these notices too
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

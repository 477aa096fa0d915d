package dev.roundtrip.renderer;

import java.util.Set;

/**
 * What Kustomize made, and from what.
 *
 * @param resources the files and folders whose objects it took in
 * @param patches the files and folders that it read as patches or as plugin settings
 * @param matches which of its patches and images match nothing. The rendering has those notices too
 */
record Build(
        Rendering rendering,
        ConfinedTree.Inputs inputs,
        Set<String> resources,
        Set<String> patches,
        MatchCheck.Result matches) {
    Build {
        resources = Set.copyOf(resources);
        patches = Set.copyOf(patches);
    }

    Build with(Rendering other) {
        return new Build(other, inputs, resources, patches, matches);
    }
}

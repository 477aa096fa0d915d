package dev.roundtrip.renderer;

import java.util.Set;

/**
 * What Kustomize made, and from what.
 *
 * @param resources the files and folders whose objects it took in
 * @param patches the files and folders that it read as patches or as plugin settings
 */
record Build(Rendering rendering, ConfinedTree.Inputs inputs, Set<String> resources, Set<String> patches) {
    Build {
        resources = Set.copyOf(resources);
        patches = Set.copyOf(patches);
    }
}

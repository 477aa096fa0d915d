package dev.roundtrip.controller.cluster.target;

import dev.roundtrip.controller.api.GitSync;

/** Finds the cluster that a GitSync deploys to. */
public interface TargetClusters {
    TargetCluster of(GitSync sync);
}

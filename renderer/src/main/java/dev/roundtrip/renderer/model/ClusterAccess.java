package dev.roundtrip.renderer.model;

/** @param kubeconfig a self-contained kubeconfig for the GitSync's identity, which needs no other file or program */
public record ClusterAccess(String kubeconfig) {
    @Override
    public String toString() {
        return "ClusterAccess";
    }
}

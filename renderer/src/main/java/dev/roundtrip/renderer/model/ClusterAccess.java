package dev.roundtrip.renderer.model;

/** @param kubeconfig the text of one that needs no other file or program, and acts as the GitSync's identity */
public record ClusterAccess(String kubeconfig) {
    @Override
    public String toString() {
        return "ClusterAccess";
    }
}

package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.Provenance;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What is remembered of a GitSync as a whole.
 *
 * @param revision the last source commit that changed the render, or the empty string
 * @param chartVersion the version of the chart that went with it, or the empty string
 * @param secrets values to redact wherever they appear, besides those that the managed Secrets hold now
 * @param release empty unless the source is a chart
 * @param folder {@code clusterUid:branch:folder} once this cluster has written there, {@code none} if it has given that up, or else the empty string
 * @param generated the managed Secrets that hold a value which a chart generated, and so exists nowhere else
 * @param provenance where the strings of the declared objects came from
 * @param approvals the deletions that wait, and what has been approved
 * @param deploys what a rollback needs of earlier deploys
 */
public record SyncCheckpoint(
        String revision,
        String chartVersion,
        Set<String> secrets,
        HookLog hooks,
        Optional<ChartRelease> release,
        String folder,
        Set<ObjectKey> generated,
        Provenance provenance,
        Approvals approvals,
        DeployLog deploys) {
    public static final SyncCheckpoint EMPTY = new SyncCheckpoint(
            "",
            "",
            Set.of(),
            HookLog.EMPTY,
            Optional.empty(),
            "",
            Set.of(),
            Provenance.UNTRACED,
            Approvals.NONE,
            DeployLog.EMPTY);

    public SyncCheckpoint {
        secrets = Set.copyOf(secrets);
        generated = Set.copyOf(generated);
    }

    /** The release is being deployed, from this commit. */
    public SyncCheckpoint withRevision(String newRevision) {
        return new SyncCheckpoint(
                newRevision,
                release.map(chart -> chart.output().version()).orElse(""),
                secrets,
                hooks,
                release,
                folder,
                generated,
                provenance,
                approvals,
                deploys);
    }

    public SyncCheckpoint withSecrets(Set<String> newSecrets) {
        return new SyncCheckpoint(
                revision, chartVersion, newSecrets, hooks, release, folder, generated, provenance, approvals, deploys);
    }

    public SyncCheckpoint with(HookLog newHooks) {
        return new SyncCheckpoint(
                revision, chartVersion, secrets, newHooks, release, folder, generated, provenance, approvals, deploys);
    }

    /** The Secrets of earlier releases stay in {@code generated}, since they may outlive their release. */
    public SyncCheckpoint with(Optional<ChartRelease> newRelease) {
        Set<ObjectKey> all = new HashSet<>(generated);
        newRelease.ifPresent(chart -> all.addAll(chart.generated().secrets().keySet()));
        return new SyncCheckpoint(
                revision, chartVersion, secrets, hooks, newRelease, folder, all, provenance, approvals, deploys);
    }

    public SyncCheckpoint withFolder(String newFolder) {
        return new SyncCheckpoint(
                revision, chartVersion, secrets, hooks, release, newFolder, generated, provenance, approvals, deploys);
    }

    public SyncCheckpoint withGenerated(Set<ObjectKey> newGenerated) {
        return new SyncCheckpoint(
                revision, chartVersion, secrets, hooks, release, folder, newGenerated, provenance, approvals, deploys);
    }

    /** A release that does not say what it generated may have generated any of the remembered Secrets. */
    SyncCheckpoint assumingGenerated(List<ObjectCheckpoint> objects) {
        if (release.filter(chart -> chart.generated().basis() == GeneratedSecrets.Basis.NONE)
                .isEmpty()) {
            return this;
        }
        return withGenerated(Stream.concat(
                        generated.stream(),
                        objects.stream().map(ObjectCheckpoint::key).filter(ObjectKey::isSecret))
                .collect(Collectors.toSet()));
    }

    /**
     * After a deploy, a Secret no longer counts as generated if it is forgotten, or if the chart has written it with
     * none of its values generated.
     */
    public SyncCheckpoint afterDeploy(Predicate<ObjectKey> remembered, Predicate<ObjectKey> declared) {
        GeneratedSecrets now = release.map(ChartRelease::generated).orElse(GeneratedSecrets.UNKNOWN);
        return withGenerated(generated.stream()
                .filter(key -> now.secrets().containsKey(key)
                        || (remembered.test(key)
                                && !(now.basis() == GeneratedSecrets.Basis.RENDER && declared.test(key))))
                .collect(Collectors.toSet()));
    }

    public SyncCheckpoint with(Provenance newProvenance) {
        return new SyncCheckpoint(
                revision, chartVersion, secrets, hooks, release, folder, generated, newProvenance, approvals, deploys);
    }

    public SyncCheckpoint with(Approvals newApprovals) {
        return new SyncCheckpoint(
                revision, chartVersion, secrets, hooks, release, folder, generated, provenance, newApprovals, deploys);
    }

    public SyncCheckpoint with(DeployLog newDeploys) {
        return new SyncCheckpoint(
                revision, chartVersion, secrets, hooks, release, folder, generated, provenance, approvals, newDeploys);
    }

    @Override
    public String toString() {
        return revision;
    }
}

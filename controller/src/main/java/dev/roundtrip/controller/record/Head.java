package dev.roundtrip.controller.record;

import java.util.Optional;
import java.util.Set;

/**
 * What is remembered of a GitSync as a whole.
 *
 * @param revision the last source commit that changed the render, or the empty string
 * @param chartVersion the version of the chart that went with it, or the empty string
 * @param secrets values to redact wherever they appear
 * @param release empty unless the source is a chart
 * @param folder {@code clusterUid:branch:folder} once this cluster has written there, {@code none} if it has given that up, or else the empty string
 */
public record Head(
        String revision,
        String chartVersion,
        Set<String> secrets,
        HookLog hooks,
        Optional<Release> release,
        String folder) {
    public static final Head EMPTY = new Head("", "", Set.of(), HookLog.EMPTY, Optional.empty(), "");

    public Head {
        secrets = Set.copyOf(secrets);
    }

    /** The release is being deployed, from this commit. */
    public Head at(String newRevision) {
        return new Head(
                newRevision,
                release.map(chart -> chart.output().version()).orElse(""),
                secrets,
                hooks,
                release,
                folder);
    }

    public Head withSecrets(Set<String> newSecrets) {
        return new Head(revision, chartVersion, newSecrets, hooks, release, folder);
    }

    public Head with(HookLog newHooks) {
        return new Head(revision, chartVersion, secrets, newHooks, release, folder);
    }

    public Head with(Optional<Release> newRelease) {
        return new Head(revision, chartVersion, secrets, hooks, newRelease, folder);
    }

    public Head holding(String newFolder) {
        return new Head(revision, chartVersion, secrets, hooks, release, newFolder);
    }

    @Override
    public String toString() {
        return revision;
    }
}

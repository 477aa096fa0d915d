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
 */
public record Head(
        String revision, String chartVersion, Set<String> secrets, HookLog hooks, Optional<Release> release) {
    public static final Head EMPTY = new Head("", "", Set.of(), HookLog.EMPTY, Optional.empty());

    public Head {
        secrets = Set.copyOf(secrets);
    }

    /** The release is being deployed, from this commit. */
    public Head at(String newRevision) {
        return new Head(
                newRevision, release.map(chart -> chart.output().version()).orElse(""), secrets, hooks, release);
    }

    public Head withSecrets(Set<String> newSecrets) {
        return new Head(revision, chartVersion, newSecrets, hooks, release);
    }

    public Head with(HookLog newHooks) {
        return new Head(revision, chartVersion, secrets, newHooks, release);
    }

    public Head with(Optional<Release> newRelease) {
        return new Head(revision, chartVersion, secrets, hooks, newRelease);
    }

    @Override
    public String toString() {
        return revision;
    }
}

package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.Deployed;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.Hint;
import dev.roundtrip.controller.api.Rollback;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Pins a GitSync to an earlier deploy and lets it go on, with the caller's own rights. */
public final class Rollbacks {
    /** Looks a revision up in the source, and gives its full hash. */
    public interface Resolver {
        String resolve(String revision) throws IOException, GitException;
    }

    private Rollbacks() {}

    /**
     * The deploy to go back to: the one before the present pin, or the last complete one while a newer commit is stuck,
     * or else the one before the last.
     *
     * @throws Failure if there is none
     */
    public static Rollback previous(GitSync sync) {
        List<Deployed> history = sync.status().history();
        Optional<Rollback> pin = sync.spec().rollback();
        if (pin.isEmpty() && !sync.status().unappliedRevision().isEmpty() && !history.isEmpty()) {
            return history.getFirst().pin();
        }
        // From where the pinned deploy first stood, so that a second rollback does not return to what the first left.
        return history.stream()
                .dropWhile(entry ->
                        pin.isPresent() && (entry.rollback() || !entry.pin().equals(pin.get())))
                .skip(1)
                .findFirst()
                .map(Deployed::pin)
                .orElseThrow(() -> new Failure("GitSync " + sync.id()
                        + " has no earlier deploy on record. Name a commit: see " + Hint.of(sync, "log")));
    }

    /**
     * The pin for what a user names. The resolver is asked only about a revision that the history lacks.
     *
     * @param revision empty for the applied one
     * @param chartVersion empty for the one that went with the revision
     * @throws Failure if it names nothing that can be deployed
     */
    public static Rollback named(GitSync sync, String revision, String chartVersion, Resolver resolver)
            throws IOException, GitException {
        boolean chart = sync.spec().helm().chart().isPresent();
        if (!chartVersion.isEmpty() && !chart) {
            throw new Failure("GitSync " + sync.id()
                    + " names no chart in spec.helm.chart. A chart in Git goes back with its commit");
        }
        if (!chartVersion.isEmpty() && !chartVersion.matches(Rollback.VERSION)) {
            throw new Failure(chartVersion + " is not one version of a chart. Write it like 2.1.0");
        }
        String commit = revision.isEmpty() ? sync.status().appliedRevision() : commitOf(sync, revision, resolver);
        if (commit.isEmpty()) {
            throw new Failure("GitSync " + sync.id() + " has applied nothing yet. Name a commit");
        }
        return new Rollback(commit, chart && chartVersion.isEmpty() ? versionWith(sync, commit) : chartVersion);
    }

    /**
     * Also ends a suspension. Returns the GitSync as it is afterwards.
     *
     * @throws Failure in Observe mode
     */
    public static GitSync pin(ApiServer api, GitSync sync, Rollback pin) {
        if (sync.spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            throw new Failure("GitSync " + sync.id()
                    + " only observes, so it would roll nothing back. Set its spec.mode to Apply first");
        }
        return set(api, sync, Optional.of(pin), false);
    }

    /** Ends both a rollback and a suspension. */
    public static GitSync resume(ApiServer api, GitSync sync) {
        return set(api, sync, Optional.empty(), false);
    }

    /** Takes a pin back, to the pin and the suspension that {@code before} had. */
    public static GitSync withdraw(ApiServer api, GitSync before) {
        return set(api, before, before.spec().rollback(), before.spec().suspend());
    }

    private static GitSync set(ApiServer api, GitSync sync, Optional<Rollback> pin, boolean suspend) {
        ObjectNode spec = Json.object().put("suspend", suspend).putNull("rollback");
        pin.ifPresent(to -> spec.putObject("rollback")
                .put("commit", to.commit())
                .put("chartVersion", to.chartVersion().isEmpty() ? null : to.chartVersion()));
        GitSync after = GitSync.read(api.mergePatch(
                Resource.GIT_SYNCS.path(sync.namespace(), sync.name()) + Cluster.AS_CLI,
                Json.object().set("spec", spec)));
        if (!after.spec().rollback().equals(pin)) {
            throw new Failure("this cluster's GitSync CRD has no spec.rollback. Run roundtrip install --crds-only");
        }
        return after;
    }

    private static String commitOf(GitSync sync, String revision, Resolver resolver) throws IOException, GitException {
        List<String> known = sync.status().history().stream()
                .map(Deployed::revision)
                .filter(hash -> revision.length() >= 7 && hash.startsWith(revision.toLowerCase(Locale.ROOT)))
                .distinct()
                .toList();
        return known.size() == 1 ? known.getFirst() : resolver.resolve(revision);
    }

    private static String versionWith(GitSync sync, String commit) {
        if (commit.equals(sync.status().appliedRevision())) {
            return sync.status().chartVersion();
        }
        return sync.status().history().stream()
                .filter(entry -> entry.revision().equals(commit))
                .map(Deployed::chartVersion)
                .filter(version -> !version.isEmpty())
                .findFirst()
                .orElseThrow(() -> new Failure("no version of the chart is on record for " + Revision.shortId(commit)
                        + ". Give one with --chart-version"));
    }
}

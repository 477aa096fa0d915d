package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.spec.Rollback;
import dev.roundtrip.controller.api.status.DeployEntry;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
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
        List<DeployEntry> history = sync.status().history();
        Optional<Rollback> pin = sync.spec().rollback();
        if (pin.isEmpty() && !sync.status().unappliedRevision().isEmpty() && !history.isEmpty()) {
            return history.getFirst().pin();
        }
        // From where the pinned deploy first stood, so that a second rollback does not return to what the first left.
        return history.stream()
                .dropWhile(entry -> pin.isPresent() && (entry.rollback() || !entry.isOf(pin.get())))
                .skip(1)
                .findFirst()
                .map(DeployEntry::pin)
                .orElseThrow(() -> new Failure("GitSync " + sync.id()
                        + " has no earlier deploy on record. Name a commit: see " + CommandHint.of(sync, "log")));
    }

    /**
     * The pin for what a user names. The resolver is asked only about a revision that the history lacks.
     *
     * @param revision empty for the applied one. {@code COMMIT:INPUTS} tells the deploys of one commit apart, and
     *     {@code COMMIT:} names one whose inputs are not known
     * @param chartVersion empty for the one that went with the revision
     * @throws Failure if it names nothing that can be deployed
     */
    public static Rollback named(GitSync sync, String revision, String chartVersion, Resolver resolver)
            throws IOException, GitException {
        String[] parts = revision.split(":", 2);
        String commit = parts[0].isEmpty() ? sync.status().appliedRevision() : commitOf(sync, parts[0], resolver);
        if (commit.isEmpty()) {
            throw new Failure("GitSync " + sync.id() + " has applied nothing yet. Name a commit");
        }
        Optional<DeployEntry> entry =
                entryOf(sync, commit, parts.length > 1 ? Optional.of(parts[1]) : Optional.empty(), chartVersion);
        if (parts.length > 1 && entry.isEmpty()) {
            throw new Failure("GitSync " + sync.id() + " has no deploy " + revision
                    + " in its history. Choose one from " + CommandHint.of(sync, "log", "--revisions"));
        }
        String inputs = entry.map(DeployEntry::inputs).orElse("");
        String recorded = entry.map(DeployEntry::chartVersion).orElse("");
        boolean chart = inputs.isEmpty() ? sync.spec().helm().chart().isPresent() : !recorded.isEmpty();
        if (!chartVersion.isEmpty() && !chart && sync.spec().helm().chart().isEmpty()) {
            throw new Failure("GitSync " + sync.id()
                    + " names no chart in spec.helm.chart. A chart in Git goes back with its commit");
        }
        if (!chartVersion.isEmpty() && !chartVersion.matches(Rollback.VERSION)) {
            throw new Failure(chartVersion + " is not one version of a chart. Write it like 2.1.0");
        }
        if (chart && chartVersion.isEmpty() && recorded.isEmpty()) {
            throw new Failure("no version of the chart is on record for " + Revision.shortId(commit)
                    + ". Give one with --chart-version");
        }
        return new Rollback(
                commit,
                chart && chartVersion.isEmpty() ? recorded : chartVersion,
                chart || chartVersion.isEmpty() ? inputs : "");
    }

    /** Whether the pin names the very deploy that runs, so that it would take nothing back. */
    static boolean isRunning(GitSync sync, Rollback pin) {
        List<DeployEntry> history = sync.status().history();
        return !history.isEmpty()
                && !sync.spec().suspend()
                && sync.status().observedGeneration() >= sync.generation()
                && DeployOutcome.of(sync).state() == DeployOutcome.State.APPLIED
                && history.getFirst().isOf(pin);
    }

    /** What the pin cannot take back, if anything. */
    public static Optional<String> caveat(GitSync sync, Rollback pin) {
        boolean anyInputs = !sync.spec().inputs().isEmpty()
                || sync.status().history().stream()
                        .map(DeployEntry::inputs)
                        .anyMatch(id -> !id.isEmpty() && !id.equals(DeployEntry.NO_INPUTS));
        return pin.inputs().isEmpty() && anyInputs
                ? Optional.of(
                        "spec.helm and spec.kustomize are not rolled back, since it is not known what they were for "
                                + Revision.shortId(pin.commit()) + ". If the fault is in them, change them in the spec")
                : Optional.empty();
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
                .put("chartVersion", to.chartVersion().isEmpty() ? null : to.chartVersion())
                .put("inputs", to.inputs().isEmpty() ? null : to.inputs()));
        GitSync after = GitSync.read(api.mergePatch(
                ApiResource.GIT_SYNCS.path(sync.namespace(), sync.name()) + ClusterClient.AS_CLI,
                Json.object().set("spec", spec)));
        if (!after.spec().rollback().equals(pin)) {
            throw new Failure(
                    "this cluster's GitSync CRD is older than this command. Run roundtrip install --crds-only");
        }
        return after;
    }

    private static String commitOf(GitSync sync, String revision, Resolver resolver) throws IOException, GitException {
        List<String> known = sync.status().history().stream()
                .map(DeployEntry::revision)
                .filter(hash -> revision.length() >= 7 && hash.startsWith(revision.toLowerCase(Locale.ROOT)))
                .distinct()
                .toList();
        return known.size() == 1 ? known.getFirst() : resolver.resolve(revision);
    }

    /**
     * The newest deploy of a commit, and for choice one with that version of the chart.
     *
     * @param inputs empty for any
     */
    private static Optional<DeployEntry> entryOf(
            GitSync sync, String commit, Optional<String> inputs, String chartVersion) {
        List<DeployEntry> history = sync.status().history();
        List<DeployEntry> fitting = history.stream()
                .filter(entry -> entry.revision().equals(commit)
                        && inputs.map(entry.inputs()::equals).orElse(true))
                .toList();
        if (fitting.isEmpty() && inputs.isEmpty() && commit.equals(sync.status().appliedRevision())) {
            // It renders the same as the newest entry. A history that has been lost leaves the status's own version.
            return Optional.of(
                    history.isEmpty()
                            ? new DeployEntry(commit, sync.status().chartVersion(), "", "", false, "", "", "")
                            : history.getFirst());
        }
        return fitting.stream()
                .filter(entry -> entry.chartVersion().equals(chartVersion))
                .findFirst()
                .or(() -> fitting.stream().findFirst());
    }
}

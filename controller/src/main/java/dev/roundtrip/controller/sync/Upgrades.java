package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Helm;
import dev.roundtrip.controller.api.Hint;
import dev.roundtrip.controller.api.Rollback;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Slots;
import dev.roundtrip.controller.record.Release;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Digests;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.SemverRange;
import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.ChartVersions;
import dev.roundtrip.renderer.RenderException;
import dev.roundtrip.renderer.RenderRequest;
import dev.roundtrip.renderer.RenderTools;
import dev.roundtrip.writeback.ObjectRule;
import dev.roundtrip.writeback.Redactor;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the version of a chart in a repository, and previews a newer one that waits to be accepted. For a worker. */
final class Upgrades {
    private final App app;
    private final Renders renders;
    private final RenderTools tools;
    private final ChartVersions versions = new ChartVersions();

    private Helm.@Nullable Chart lookedUp;
    private String newest = "";

    /** Until a render of it is remembered. */
    private String accepted = "";

    Upgrades(App app, Renders renders, RenderTools tools) {
        this.app = app;
        this.renders = renders;
        this.tools = tools;
    }

    /** The request with the version to deploy filled in. */
    RenderRequest choose(Deploy.Job job, RenderRequest request, Optional<Release> remembered, List<String> notices)
            throws RenderException {
        Helm helm = job.sync().spec().helm();
        Helm.Chart chart = helm.chart().orElse(null);
        if (chart == null) {
            return request;
        }
        Optional<String> pinned = pinnedVersion(job.sync());
        if (pinned.isPresent()) {
            accepted = "";
            lookedUp = null;
            if (!job.request().chartVersion().isEmpty()) {
                notices.add("Chart version " + job.request().chartVersion()
                        + " is not accepted during a rollback. First run " + Hint.of(job.sync(), "resume"));
            }
            return Renders.atVersion(request, chart, pinned.get());
        }
        if (job.polled() || !chart.equals(lookedUp)) {
            lookedUp = null;
            newest = versions.newest(
                    chart.repository(),
                    chart.name(),
                    chart.version(),
                    request.helm().credentials());
            lookedUp = chart;
        }
        accept(job.request().chartVersion(), chart, notices);
        if (remembered
                .filter(release -> release.output().version().equals(accepted))
                .isPresent()) {
            accepted = "";
        }
        if (!helm.previews()) {
            return Renders.atVersion(request, chart, newest);
        }
        return Renders.atVersion(
                request,
                chart,
                accepted.isEmpty()
                        ? renders.runningVersion(job.sync(), chart, remembered).orElse(newest)
                        : accepted);
    }

    /** What the newest version would change, if it is not the one that runs. A failure to tell is part of the preview. */
    Optional<Release.Upgrade> preview(GitSync sync, Tree tree, RenderRequest request, Release release) {
        Helm.Chart chart = sync.spec().helm().chart().orElse(null);
        if (chart == null
                || !sync.spec().helm().previews()
                || pinnedVersion(sync).isPresent()
                || newest.equals(release.output().version())) {
            return Optional.empty();
        }
        List<Remembered> record = app.mailbox.ask(() -> app.inventory.all().stream()
                .filter(Tracked::isRemembered)
                .map(Tracked::toRecord)
                .toList());
        // A chart's random values make each preview differ, so one is made only when something that it shows has
        // changed.
        String basis =
                Digests.of(List.of(newest, release.digest(), String.valueOf(sync.generation()), keptFields(record)));
        return release.upgrade()
                .filter(upgrade -> upgrade.basis().equals(basis))
                .or(() -> Optional.of(
                        describe(sync, tree, Renders.atVersion(request, chart, newest), release, record, basis)));
    }

    /** The accepted version does not render, and must not hold up the one that runs. */
    void withdraw() {
        accepted = "";
    }

    private static Optional<String> pinnedVersion(GitSync sync) {
        return sync.spec().rollback().map(Rollback::chartVersion).filter(version -> !version.isEmpty());
    }

    private void accept(String version, Helm.Chart chart, List<String> notices) {
        // A short version such as 2.0 could also be a range, so it counts only if it is the one on offer.
        if ((ChartVersions.isExact(version) || version.equals(newest)) && isInRange(version, chart.version())) {
            accepted = version;
        } else if (!version.isEmpty()) {
            notices.add(
                    "Chart version " + version + " is not accepted: name one version within spec.helm.chart.version");
        }
    }

    private static boolean isInRange(String version, String range) {
        try {
            return SemverRange.parse(range.isEmpty() ? "*" : range).admits(version);
        } catch (GitException _) {
            return false;
        }
    }

    private Release.Upgrade describe(
            GitSync sync, Tree tree, RenderRequest request, Release release, List<Remembered> record, String basis) {
        List<ObjectRule> excluded = Specs.objectRules(sync.spec().state().exclude());
        Redactor redactor = new Redactor(
                app.digestKey(),
                Stream.concat(
                                excluded.stream(),
                                Specs.objectRules(sync.spec().state().redact()).stream())
                        .toList(),
                app.redaction.knowledge.fork());
        String heading = "# Chart %s %s -> %s\n# Accept it with: %s\n"
                .formatted(
                        release.output().name(),
                        release.output().version(),
                        newest,
                        Hint.of(sync, "sync", "--chart-version", newest));
        try {
            Inspection inspection = new Inspection(
                    app.api,
                    sync,
                    app.services.discovery().kinds(),
                    redactor,
                    app.mailbox.ask(() -> app.recorder.head().with(app.redaction.provenance())),
                    record);
            PreviewSecrets secrets = new PreviewSecrets(
                    inspection, tree, new Specs.RenderInput(request, Set.of()), tools.allowRemoteBases());
            Renders.Result result;
            try (Slots.Slot _ = app.services.lanes().render(app.id)) {
                result = new Renders(tools, app.api, app.services.discovery())
                        .render(sync, secrets.tree(), request, Optional.of(release));
            }
            Preview preview = new Preview(inspection, secrets, result, app.services.managers());
            return new Release.Upgrade(
                    newest,
                    basis,
                    heading
                            + preview.text(key ->
                                    excluded.stream().noneMatch(rule -> rule.path() == null && rule.matches(key))));
        } catch (RenderException | Refusal | ApiException e) {
            boolean lasting = e instanceof RenderException failure ? !failure.isRetryable() : e instanceof Refusal;
            String why = redactor.text(Hint.address(String.valueOf(e.getMessage()), sync))
                    .replace("\n", "\n# ");
            return new Release.Upgrade(
                    newest, lasting ? basis : "", heading + "# It cannot be previewed: " + why + "\n");
        }
    }

    /** Not their values, with which an autoscaler would have the preview written again and again. */
    private static String keptFields(List<Remembered> record) {
        return record.stream()
                .map(Remembered::state)
                .filter(Objects::nonNull)
                .flatMap(state ->
                        state.kept().stream().map(kept -> state.key() + " " + kept.path() + " " + kept.conflict()))
                .sorted()
                .collect(Collectors.joining("\n"));
    }
}

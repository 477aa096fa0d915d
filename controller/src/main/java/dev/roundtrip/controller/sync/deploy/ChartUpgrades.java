package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.HelmSpec;
import dev.roundtrip.controller.api.spec.Rollback;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.concurrent.Slots;
import dev.roundtrip.controller.preview.Inspection;
import dev.roundtrip.controller.preview.Preview;
import dev.roundtrip.controller.preview.PreviewSecrets;
import dev.roundtrip.controller.render.SourceRenderer;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.run.DeployRun;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Digests;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.SemverRange;
import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.chart.ChartVersions;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderTools;
import dev.roundtrip.writeback.model.ObjectRule;
import dev.roundtrip.writeback.redact.Redactor;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the version of a chart in a repository, and previews a newer one that waits to be accepted. For a worker. */
final class ChartUpgrades {
    private final App app;
    private final SourceRenderer renders;
    private final RenderTools tools;
    private final ChartVersions versions = new ChartVersions();

    private HelmSpec.@Nullable Chart lookedUp;
    private String newest = "";

    /** Until a render of it is remembered. */
    private String accepted = "";

    ChartUpgrades(App app, SourceRenderer renders, RenderTools tools) {
        this.app = app;
        this.renders = renders;
        this.tools = tools;
    }

    /** The request with the version to deploy filled in. */
    RenderRequest choose(
            DeployRun.Job job, RenderRequest request, Optional<ChartRelease> remembered, List<String> notices)
            throws RenderException {
        HelmSpec helm = job.sync().spec().helm();
        HelmSpec.Chart chart = helm.chart().orElse(null);
        if (chart == null) {
            return request;
        }
        Optional<String> pinned = pinnedVersion(job.sync());
        if (pinned.isPresent()) {
            accepted = "";
            lookedUp = null;
            if (!job.request().chartVersion().isEmpty()) {
                notices.add("Chart version " + job.request().chartVersion()
                        + " is not accepted during a rollback. First run " + CommandHint.of(job.sync(), "resume"));
            }
            return SourceRenderer.atVersion(request, chart, pinned.get());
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
            return SourceRenderer.atVersion(request, chart, newest);
        }
        return SourceRenderer.atVersion(
                request,
                chart,
                accepted.isEmpty()
                        ? renders.runningVersion(job.sync(), chart, remembered).orElse(newest)
                        : accepted);
    }

    /** What the newest version would change, if it is not the one that runs. A failure to tell is part of the preview. */
    Optional<ChartRelease.Upgrade> preview(GitSync sync, Tree tree, RenderRequest request, ChartRelease release) {
        HelmSpec.Chart chart = sync.spec().helm().chart().orElse(null);
        if (chart == null
                || !sync.spec().helm().previews()
                || pinnedVersion(sync).isPresent()
                || newest.equals(release.output().version())) {
            return Optional.empty();
        }
        List<ObjectCheckpoint> record = app.mailbox.ask(() -> app.inventory.all().stream()
                .filter(ManagedObject::isRemembered)
                .map(ManagedObject::toRecord)
                .toList());
        // A chart's random values make each preview differ, so one is made only when something that it shows has
        // changed.
        String basis =
                Digests.of(List.of(newest, release.digest(), String.valueOf(sync.generation()), keptFields(record)));
        return release.upgrade()
                .filter(upgrade -> upgrade.basis().equals(basis))
                .or(() -> Optional.of(describe(
                        sync, tree, SourceRenderer.atVersion(request, chart, newest), release, record, basis)));
    }

    /** The accepted version does not render, and must not hold up the one that runs. */
    void withdraw() {
        accepted = "";
    }

    private static Optional<String> pinnedVersion(GitSync sync) {
        return sync.spec().rollback().map(Rollback::chartVersion).filter(version -> !version.isEmpty());
    }

    private void accept(String version, HelmSpec.Chart chart, List<String> notices) {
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
            return SemverRange.parse(range.isEmpty() ? "*" : range).matches(version);
        } catch (GitException _) {
            return false;
        }
    }

    private ChartRelease.Upgrade describe(
            GitSync sync,
            Tree tree,
            RenderRequest request,
            ChartRelease release,
            List<ObjectCheckpoint> record,
            String basis) {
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
                        CommandHint.of(sync, "sync", "--chart-version", newest));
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
            SourceRenderer.Result result;
            try (Slots.Slot _ = app.services.lanes().render(app.id)) {
                result = new SourceRenderer(tools, app.api, app.services.discovery())
                        .render(sync, secrets.tree(), request, Optional.of(release));
            }
            Preview preview = new Preview(inspection, secrets, result, app.services.managers());
            return new ChartRelease.Upgrade(
                    newest,
                    basis,
                    heading
                            + preview.text(key ->
                                    excluded.stream().noneMatch(rule -> rule.path() == null && rule.matches(key))));
        } catch (RenderException | Refusal | ApiException e) {
            boolean lasting = e instanceof RenderException failure ? !failure.isRetryable() : e instanceof Refusal;
            String why = redactor.text(CommandHint.addGitSync(String.valueOf(e.getMessage()), sync))
                    .replace("\n", "\n# ");
            return new ChartRelease.Upgrade(
                    newest, lasting ? basis : "", heading + "# It cannot be previewed: " + why + "\n");
        }
    }

    /** Not their values, with which an autoscaler would have the preview written again and again. */
    private static String keptFields(List<ObjectCheckpoint> record) {
        return record.stream()
                .map(ObjectCheckpoint::state)
                .filter(Objects::nonNull)
                .flatMap(state ->
                        state.kept().stream().map(kept -> state.key() + " " + kept.path() + " " + kept.conflict()))
                .sorted()
                .collect(Collectors.joining("\n"));
    }
}

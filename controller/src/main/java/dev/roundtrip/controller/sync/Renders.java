package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.Helm;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.record.Generated;
import dev.roundtrip.controller.record.Release;
import dev.roundtrip.controller.release.ChartRender;
import dev.roundtrip.controller.release.LiveObjects;
import dev.roundtrip.controller.release.Regeneration;
import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.ClusterAccess;
import dev.roundtrip.renderer.HelmOptions;
import dev.roundtrip.renderer.InputFiles;
import dev.roundtrip.renderer.RemoteChart;
import dev.roundtrip.renderer.RenderException;
import dev.roundtrip.renderer.RenderRequest;
import dev.roundtrip.renderer.RenderTools;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.Rendering;
import java.util.Optional;

/** Renders a GitSync's source. A chart is rendered again only when its inputs have changed. */
public final class Renders {
    /** @param release empty unless the source is a chart */
    public record Result(Rendering rendering, Optional<Release> release) {}

    private final Renderer renderer;
    private final ApiServer api;
    private final Discovery discovery;
    private final boolean deploying;

    /** For a command, whose user need not be allowed to read all that is rendered. */
    public Renders(RenderTools tools, ApiServer api) {
        this(tools, api, new Discovery(api), false);
    }

    /** @param api the identity with which a chart looks things up */
    Renders(RenderTools tools, ApiServer api, Discovery discovery) {
        this(tools, api, discovery, true);
    }

    private Renders(RenderTools tools, ApiServer api, Discovery discovery, boolean deploying) {
        this.renderer = new Renderer(tools);
        this.api = api;
        this.discovery = discovery;
        this.deploying = deploying;
    }

    /** Whether {@link #render} would run Helm, and so ask the cluster what it has. */
    boolean needsCluster(GitSync sync, Tree tree, RenderRequest request, Optional<Release> remembered)
            throws RenderException {
        String digest = renderer.chartDigest(tree, request).orElse(null);
        return digest != null
                && reusable(sync, digest, withVariablesReplaced(tree, request, digest, remembered))
                        .isEmpty();
    }

    public Result render(GitSync sync, Tree tree, RenderRequest request, Optional<Release> remembered)
            throws RenderException {
        String digest = renderer.chartDigest(tree, request).orElse(null);
        if (digest == null) {
            return new Result(renderer.render(tree, request), Optional.empty());
        }
        ChartRender chart = new ChartRender(
                renderer,
                tree,
                base -> upgrading(request, base),
                new LiveObjects(api, discovery, sync.targetNamespace(), deploying));
        Release release = reusable(sync, digest, withVariablesReplaced(tree, request, digest, remembered))
                .filter(kept -> !chart.outdates(kept))
                .orElse(null);
        if (release == null) {
            Optional<Release> ours = remembered.filter(Renders::isOurs);
            int base = ours.map(Release::base)
                    .orElseGet(() -> HelmRelease.find(api, sync)
                            .map(HelmRelease::revision)
                            .orElse(0));
            Release.Progress observed = ours.isPresent() ? Release.Progress.OBSERVED_SINCE : Release.Progress.OBSERVED;
            Release.Progress progress = isObserving(sync) ? observed : Release.Progress.RENDERED;
            release = chart.next(digest, base, progress, ours, Regeneration.due(sync, remembered));
        } else if (release.generated().basis() == Generated.Basis.NONE) {
            release = chart.probe(release);
        }
        return new Result(renderer.finish(tree, request, release.output()), Optional.of(release));
    }

    private RenderRequest upgrading(RenderRequest request, int base) {
        HelmOptions helm = request.helm().withCluster(new ClusterAccess(api.kubeconfig()));
        return with(request, base == 0 ? helm : helm.upgrading(base));
    }

    /** The paths that the last render depended on. */
    InputFiles inputs(Tree tree, RenderRequest request) throws RenderException {
        return renderer.inputs(tree, request);
    }

    long count() {
        return renderer.renders();
    }

    /** Lets go of what is kept to make the next render quick. */
    void forget() {
        renderer.forget();
    }

    /** The request for one version of the GitSync's chart in a repository. */
    public static RenderRequest atVersion(RenderRequest request, Helm.Chart chart, String version) {
        return with(request, request.helm().withChart(new RemoteChart(chart.repository(), chart.name(), version)));
    }

    /** The version that runs, by Roundtrip's record or else by Helm's. */
    public Optional<String> runningVersion(GitSync sync, Helm.Chart chart, Optional<Release> remembered) {
        return remembered
                .filter(Renders::isOurs)
                .map(release -> new HelmRelease(
                        release.revision(),
                        release.output().name(),
                        release.output().version()))
                .or(() -> HelmRelease.find(api, sync))
                .filter(release -> release.chart().equals(chart.name()))
                .map(HelmRelease::version);
    }

    /** See {@link Renderer#withVariablesReplaced}. */
    private Optional<Release> withVariablesReplaced(
            Tree tree, RenderRequest request, String digest, Optional<Release> remembered) throws RenderException {
        Release stored = remembered.orElse(null);
        if (stored == null || stored.inputs().equals(digest)) {
            return remembered;
        }
        return renderer.withVariablesReplaced(
                        tree, request, stored.inputs(), stored.output().rendering())
                .map(replaced ->
                        stored.withVariablesReplaced(digest, stored.output().with(replaced)))
                .or(() -> remembered);
    }

    private Optional<Release> reusable(GitSync sync, String digest, Optional<Release> remembered) {
        return remembered.filter(release -> release.inputs().equals(digest)
                && (release.progress().compareTo(Release.Progress.RENDERED) >= 0 || isObserving(sync))
                && Regeneration.due(sync, remembered).stream()
                        .allMatch(request ->
                                request.id().equals(release.generated().reclaim())));
    }

    private static boolean isOurs(Release release) {
        return release.progress() != Release.Progress.OBSERVED;
    }

    /** A command renders as Apply mode would, whatever the mode. */
    private boolean isObserving(GitSync sync) {
        return deploying && sync.spec().mode() == GitSyncSpec.Mode.OBSERVE;
    }

    private static RenderRequest with(RenderRequest request, HelmOptions helm) {
        return new RenderRequest(request.path(), request.kustomize(), helm, request.decryption(), request.inherited());
    }
}

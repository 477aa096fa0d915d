package dev.roundtrip.controller.release;

import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.checkpoint.GeneratedSecrets;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.compare.RenderDiff;
import dev.roundtrip.renderer.model.ChartOutput;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.GeneratedValues;
import dev.roundtrip.renderer.model.LiveRelease;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Renders one release of a chart against the cluster.
 *
 * @param requests returns the request to upgrade from a given revision, or to install for revision 0
 */
public record ReleaseRenderer(Renderer renderer, Tree tree, IntFunction<RenderRequest> requests, LiveObjects live) {

    /** Whether a release that has not been applied yet would now overwrite a generated value in the cluster. */
    public boolean isOutdated(ChartRelease release) {
        return release.progress().compareTo(ChartRelease.Progress.BEGUN) < 0
                && release.generated().basis() == GeneratedSecrets.Basis.RENDER
                && live.hasChanged(release.generated());
    }

    /**
     * Renders the release that follows {@code ours}.
     *
     * @param base the revision to upgrade from. For 0, the cluster is checked for an existing install
     */
    public ChartRelease next(
            String digest,
            int base,
            ChartRelease.Progress progress,
            Optional<ChartRelease> ours,
            Optional<ReclaimRequest> reclaim)
            throws RenderException {
        Optional<GeneratedValues> generatedValues = ours.filter(
                        release -> release.generated().basis() != GeneratedSecrets.Basis.NONE)
                .map(release -> release.output().generatedValues());
        ChartOutput output = render(base, generatedValues, reclaim);
        // Objects from our own unfinished install must not turn its retry into an upgrade.
        boolean installed = base == 0 && (ours.isEmpty() || isOutdated(ours.get())) && isInstalled(output);
        if (installed) {
            output = render(1, generatedValues, reclaim);
        }
        String answered = reclaim.map(ReclaimRequest::id)
                .or(() -> ours.map(release -> release.generated().reclaim()))
                .orElse("");
        return new ChartRelease(
                digest,
                installed ? 2 : base + 1,
                progress,
                output,
                Optional.empty(),
                generatedBy(output, GeneratedSecrets.Basis.RENDER, answered));
    }

    private ChartOutput render(int base, Optional<GeneratedValues> generatedValues, Optional<ReclaimRequest> reclaim)
            throws RenderException {
        RenderRequest request = requests.apply(base);
        return renderer.renderChart(
                tree,
                request,
                new LiveRelease(
                        objects -> {
                            place(objects, request);
                            return live.live(reclaim);
                        },
                        generatedValues));
    }

    private boolean isInstalled(ChartOutput install) throws RenderException {
        return live.showInstalled(
                renderer.finish(tree, requests.apply(0), install).objects());
    }

    private GeneratedSecrets generatedBy(ChartOutput output, GeneratedSecrets.Basis basis, String reclaim)
            throws RenderException {
        if (!output.generatedValues().keys().isEmpty()) {
            place(output.rendering().objects(), requests.apply(0));
        }
        return live.generatedBy(output, basis, reclaim);
    }

    /**
     * Renders a release again to learn which of its values are secret, if its checkpoint does not say. The objects do
     * not change. If the render fails, the release is returned as it is, and the next attempt tries again.
     */
    public ChartRelease probe(ChartRelease release) {
        try {
            ChartOutput again = render(release.revision() - 1, Optional.empty(), Optional.empty());
            RenderResult stored = release.output().rendering();
            Set<DerivedValue> derived = new HashSet<>(again.rendering().derived());
            derived.addAll(RenderDiff.between(stored, again.rendering(), _ -> true));
            return release.with(
                    again.with(new RenderResult(
                            stored.objects(),
                            stored.notices(),
                            again.rendering().secrets(),
                            derived)),
                    generatedBy(again, GeneratedSecrets.Basis.PROBE, ""));
        } catch (RenderException | ApiException _) {
            return release;
        }
    }

    private void place(List<RenderedObject> objects, RenderRequest request) throws RenderException {
        try {
            live.recordFinalNames(objects, finished(objects, request));
        } catch (RenderException e) {
            // A patch may fail on a hook that is not part of this deploy, so try again without hooks.
            if (e.isRetryable()) {
                throw e;
            }
            live.recordFinalNames(
                    objects,
                    finished(
                            objects.stream()
                                    .filter(object ->
                                            object.manifest().hookEvents().isEmpty())
                                    .toList(),
                            request));
        }
    }

    private List<RenderedObject> finished(List<RenderedObject> objects, RenderRequest request) throws RenderException {
        return renderer.finish(
                        tree,
                        request,
                        new ChartOutput("", "", new RenderResult(LiveObjects.marked(objects), List.of())))
                .objects();
    }
}

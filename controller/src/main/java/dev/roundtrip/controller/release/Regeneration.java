package dev.roundtrip.controller.release;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import java.util.Optional;

/**
 * Handles {@code roundtrip reclaim} of a Secret with generated values, which renders the chart again with new ones. The
 * request is answered only once that render is being applied, so it survives a restart and can be withdrawn until then.
 */
public final class Regeneration {
    private Regeneration() {}

    /** The request that the next render must carry out, if there is one. */
    public static Optional<ReclaimRequest> due(GitSync sync, Optional<ChartRelease> release) {
        return pending(sync)
                .filter(_ -> sync.spec().mode() == GitSyncSpec.Mode.APPLY
                        && !sync.spec().suspend())
                .filter(request -> release.filter(
                                chart -> chart.generated().isRequestedBy(request) && !answers(chart, request))
                        .isPresent());
    }

    /** The request that this release has carried out, if it has not been answered yet. */
    public static Optional<ReclaimRequest> done(GitSync sync, Optional<ChartRelease> release) {
        return pending(sync)
                .filter(request ->
                        release.filter(chart -> answers(chart, request)).isPresent());
    }

    private static boolean answers(ChartRelease release, ReclaimRequest request) {
        return release.generated().reclaim().equals(request.id())
                && release.progress().compareTo(ChartRelease.Progress.BEGUN) >= 0;
    }

    private static Optional<ReclaimRequest> pending(GitSync sync) {
        try {
            return sync.pendingReclaim();
        } catch (IllegalArgumentException reportedElsewhere) {
            return Optional.empty();
        }
    }
}

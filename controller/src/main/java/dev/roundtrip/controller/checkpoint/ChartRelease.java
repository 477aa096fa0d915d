package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.model.ChartOutput;
import java.util.Optional;

/**
 * A chart as it was last rendered. It is not rendered again until its inputs change.
 *
 * @param digest of the chart and its values when it was rendered. Hooks know the deploy by it
 * @param revision what the chart was told as {@code .Release.Revision}
 */
public record ChartRelease(
        String digest,
        int revision,
        Progress progress,
        ChartOutput output,
        Optional<Upgrade> upgrade,
        GeneratedSecrets generated) {
    public enum Progress {
        /** Rendered in Observe mode. What it looked up may be out of date by the time that it is to be applied. */
        OBSERVED,
        /** The same, but in succession to a release of Roundtrip's own, whose revision and version still count. */
        OBSERVED_SINCE,
        RENDERED,
        /** Some of it has been written. */
        BEGUN,
        DEPLOYED
    }

    /**
     * A newer version that waits to be accepted.
     *
     * @param basis a digest of all that {@code diff} depends on
     * @param diff already redacted
     */
    public record Upgrade(String version, String basis, String diff) {}

    /** The revision that the next render upgrades from, or 0 if that is an install. An install is repeated until it succeeds. */
    public int baseRevision() {
        return progress == Progress.DEPLOYED || (progress == Progress.BEGUN && revision > 1) ? revision : revision - 1;
    }

    public ChartRelease advancedTo(Progress next) {
        return next.compareTo(progress) > 0
                ? new ChartRelease(digest, revision, next, output, upgrade, generated)
                : this;
    }

    public ChartRelease withUpgrade(Optional<Upgrade> next) {
        return new ChartRelease(digest, revision, progress, output, next, generated);
    }

    public ChartRelease with(ChartOutput newOutput, GeneratedSecrets newGenerated) {
        return new ChartRelease(
                digest, revision, progress, newOutput.replacedFor(output.replacedFor()), upgrade, newGenerated);
    }

    /** The same deploy, once the variables that its values left in its output are replaced. */
    public ChartRelease withVariablesReplaced(String newInputs, ChartOutput newOutput) {
        return new ChartRelease(digest, revision, progress, newOutput.replacedFor(newInputs), upgrade, generated);
    }

    /** The digest that the chart's inputs must have for this render to be used again. */
    public String inputs() {
        return output.replacedFor().isEmpty() ? digest : output.replacedFor();
    }

    @Override
    public String toString() {
        return output.name() + " " + output.version();
    }
}

package dev.roundtrip.renderer.model;

/**
 * What a chart rendered, before {@code spec.kustomize}. It is a plain value, to be remembered for as long as
 * {@code Renderer.chartDigest} stays the same.
 *
 * @param replacedFor the chart's digest when {@code Renderer.withVariablesReplaced} made this, or the empty string
 */
public record ChartOutput(
        String name, String version, RenderResult rendering, GeneratedValues seeds, String replacedFor) {
    public ChartOutput(String name, String version, RenderResult rendering, GeneratedValues seeds) {
        this(name, version, rendering, seeds, "");
    }

    public ChartOutput(String name, String version, RenderResult rendering) {
        this(name, version, rendering, GeneratedValues.NONE);
    }

    public ChartOutput with(RenderResult other) {
        return new ChartOutput(name, version, other, seeds, replacedFor);
    }

    public ChartOutput replacedFor(String digest) {
        return new ChartOutput(name, version, rendering, seeds, digest);
    }
}

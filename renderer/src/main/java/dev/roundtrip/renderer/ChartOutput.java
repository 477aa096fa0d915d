package dev.roundtrip.renderer;

/**
 * What a chart rendered, before {@code spec.kustomize}. It is a plain value, to be remembered for as long as
 * {@link Renderer#chartDigest} stays the same.
 */
public record ChartOutput(String name, String version, Rendering rendering) {}

package dev.roundtrip.renderer;

import dev.roundtrip.renderer.manifest.Manifest;

/** @param origin the file and line, as in {@code apps/web.yaml:12}, or the kustomization file */
public record Rendered(Manifest manifest, String origin) {}

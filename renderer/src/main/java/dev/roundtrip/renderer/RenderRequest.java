package dev.roundtrip.renderer;

import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * @param path a folder or a file, from the repository's root; {@code ./apps/} and {@code /apps} mean {@code apps}
 * @param helm used if the path holds a chart, or if it names one itself
 */
public record RenderRequest(String path, KustomizeOptions kustomize, HelmOptions helm, Decryption decryption) {
    public RenderRequest {
        path = Arrays.stream(path.split("/"))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .collect(Collectors.joining("/"));
    }

    public RenderRequest(String path, KustomizeOptions kustomize) {
        this(path, kustomize, HelmOptions.DEFAULT, Decryption.NONE);
    }
}

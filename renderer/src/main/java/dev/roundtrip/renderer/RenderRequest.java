package dev.roundtrip.renderer;

import java.util.Arrays;
import java.util.stream.Collectors;

/** @param path a folder or a file, from the repository's root; {@code ./apps/} and {@code /apps} mean {@code apps} */
public record RenderRequest(String path, KustomizeOptions kustomize) {
    public RenderRequest {
        path = Arrays.stream(path.split("/"))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .collect(Collectors.joining("/"));
    }
}

package dev.roundtrip.renderer.model;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * The programs and folders that a render may use.
 *
 * @param programFolders where programs such as {@code kustomize} are looked for, in order
 * @param scratch the folder for a build's temporary files; created if missing
 */
public record RenderTools(List<Path> programFolders, Path scratch, boolean allowRemoteBases) {
    public RenderTools {
        programFolders = List.copyOf(programFolders);
    }

    /** Looks for programs in the folder that the system property {@code roundtrip.tools} names, then on the PATH. */
    public RenderTools(Path scratch, boolean allowRemoteBases) {
        this(defaultFolders(), scratch, allowRemoteBases);
    }

    public Optional<Path> find(String program) {
        return programFolders.stream()
                .map(folder -> folder.resolve(program).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private static List<Path> defaultFolders() {
        String folders = System.getProperty("roundtrip.tools", "")
                + File.pathSeparator
                + Objects.requireNonNullElse(System.getenv("PATH"), "");
        return Arrays.stream(folders.split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of)
                .toList();
    }
}

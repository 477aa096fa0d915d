package dev.roundtrip.renderer.process;

import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds a tmpfs, for secrets that a program can only read from files. */
public final class MemoryFolder {
    private static final Set<String> TYPES = Set.of("tmpfs", "ramfs");

    /** Far longer than any render. Process ids cannot show what is abandoned, because containers share the folder. */
    private static final Duration ABANDONED = Duration.ofHours(1);

    private MemoryFolder() {}

    public static Path find() throws IOException, RenderException {
        return among(Stream.of("/dev/shm", System.getenv("XDG_RUNTIME_DIR"), System.getProperty("java.io.tmpdir"))
                .filter(Objects::nonNull)
                .map(Path::of)
                .toList());
    }

    public static Path among(List<Path> candidates) throws IOException, RenderException {
        for (Path folder : candidates) {
            if (Files.isDirectory(folder)
                    && Files.isWritable(folder)
                    && TYPES.contains(Files.getFileStore(folder).type())) {
                sweep(folder);
                return folder;
            }
        }
        throw RenderException.retryable("this render handles secrets, which are never written to a disk, and no"
                + " folder in memory was found. Mount a tmpfs, or an emptyDir with medium: Memory, at /dev/shm");
    }

    /** Removes what a killed process left. */
    private static void sweep(Path folder) throws IOException {
        Instant limit = Instant.now().minus(ABANDONED);
        try (DirectoryStream<Path> workspaces = Files.newDirectoryStream(folder, Workspace.PREFIX + "*")) {
            for (Path workspace : workspaces) {
                try {
                    if (Files.getLastModifiedTime(workspace, LinkOption.NOFOLLOW_LINKS)
                            .toInstant()
                            .isBefore(limit)) {
                        TempFolder.delete(workspace);
                    }
                } catch (IOException _) {
                    // The folder belongs to another user, or its render has just ended.
                }
            }
        }
    }
}

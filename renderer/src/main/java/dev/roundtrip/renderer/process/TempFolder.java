package dev.roundtrip.renderer.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A private temporary folder, deleted on closing, so that nothing fetched or rendered stays on the disk. */
public record TempFolder(Path folder) implements AutoCloseable {
    public static TempFolder create() throws IOException {
        return new TempFolder(Files.createTempDirectory("roundtrip-"));
    }

    /** Deletes a folder with all that it holds, following no link. */
    public static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    @Override
    public void close() throws IOException {
        delete(folder);
    }
}

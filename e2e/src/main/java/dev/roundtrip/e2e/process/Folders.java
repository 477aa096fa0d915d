package dev.roundtrip.e2e.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** The files that other programs are given to work on. */
public final class Folders {
    private Folders() {}

    /** A new folder, which goes when this JVM exits, after every {@link Daemon}. */
    public static Path temporary(String prefix) throws IOException {
        Path folder = Files.createTempDirectory(prefix);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            Daemon.closeAll();
            delete(folder);
        }));
        return folder;
    }

    /** Writes a file, making its folders. */
    public static Path write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies what {@code from} holds into {@code to}, byte for byte. */
    public static void copy(Path from, Path to) {
        try {
            for (Path path : walk(from)) {
                Path target = to.resolve(from.relativize(path));
                if (Files.isDirectory(path)) {
                    Files.createDirectories(target);
                } else {
                    Files.write(target, Files.readAllBytes(path));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Deletes a file, or a folder with all that it holds, if it exists. */
    public static void delete(Path path) {
        try {
            for (Path each : Files.exists(path) ? walk(path).reversed() : List.<Path>of()) {
                Files.deleteIfExists(each);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Path> walk(Path root) throws IOException {
        try (var paths = Files.walk(root)) {
            return paths.sorted(Comparator.comparingInt(Path::getNameCount)).toList();
        }
    }
}

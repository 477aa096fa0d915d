package dev.roundtrip.renderer.process;

import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A private folder for the files of one build, deleted on closing. It holds no links. Names are escaped to a few ASCII
 * characters, which every locale can write and no program takes for a URL or an option.
 */
public final class Workspace implements AutoCloseable {
    public static final String PREFIX = "roundtrip-build-";

    private static final long PAGE = 4096;

    /** The bytes that the kernel needs for a file and its folder. */
    private static final long INODES = 2048;

    private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9._/-]+");

    private final Path root;
    private final Map<Path, String> labels = new HashMap<>();
    private final MemoryBudget.@Nullable Reservation memory;
    private int made;

    public Workspace(Path scratch) throws IOException {
        this(scratch, null);
    }

    /** For files that must not reach a disk. */
    public static Workspace inMemory() throws IOException, RenderException {
        return new Workspace(MemoryFolder.find(), new MemoryBudget.Reservation());
    }

    private Workspace(Path scratch, MemoryBudget.@Nullable Reservation memory) throws IOException {
        this.memory = memory;
        root = Files.createTempDirectory(Files.createDirectories(scratch), PREFIX)
                .toRealPath();
    }

    public Path root() {
        return root;
    }

    /** The workspace's path for a path of the repository. */
    public Path place(String path) {
        return root.resolve("repository")
                .resolve(UNSAFE.matcher(path)
                        .replaceAll(unsafe ->
                                "+" + HexFormat.of().formatHex(unsafe.group().getBytes(StandardCharsets.UTF_8)) + "+"));
    }

    /** A new path, for a file or folder that is not in the repository. */
    public Path fresh() {
        return root.resolve("made-" + ++made + ".d");
    }

    /** @param label what messages call the file */
    public Path write(Path file, String label, byte[] content) throws IOException, RenderException {
        if (memory != null) {
            memory.add(
                    label + ": keeping the files of a render with secrets off the disk",
                    Math.ceilDiv(content.length, PAGE) * PAGE + INODES);
        }
        Files.createDirectories(file.getParent());
        labels.put(file, label);
        return Files.write(file, content);
    }

    /**
     * The label of the last file that {@code text} names by its absolute path. A folder stands for its
     * {@code folderFile}.
     */
    public Optional<String> lastNamedIn(String text, String folderFile) {
        return Pattern.compile(Pattern.quote(root.toString()) + "[A-Za-z0-9._/+-]*")
                .matcher(text)
                .results()
                .map(found -> Path.of(found.group()))
                .flatMap(path -> Stream.of(path, path.resolve(folderFile)))
                .flatMap(path -> Stream.ofNullable(labels.get(path)))
                .reduce((_, later) -> later);
    }

    @Override
    public void close() throws IOException {
        try (var _ = memory) {
            TempFolder.delete(root);
        }
    }
}

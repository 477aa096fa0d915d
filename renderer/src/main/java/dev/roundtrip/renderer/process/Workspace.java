package dev.roundtrip.renderer.process;

import dev.roundtrip.renderer.kustomize.BuildStaging;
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

    private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9._/-]+");

    private final Path root;
    private final Map<Path, String> labels = new HashMap<>();
    private final ProgramMemory.@Nullable Input charged;
    private int made;

    public Workspace(Path scratch) throws IOException {
        this(scratch, null);
    }

    /** For files that must not reach a disk. */
    public static Workspace inMemory(ProgramMemory memory) throws IOException, RenderException {
        return new Workspace(MemoryFolder.find(), memory.new Input());
    }

    private Workspace(Path scratch, ProgramMemory.@Nullable Input charged) throws IOException {
        this.charged = charged;
        root = Files.createTempDirectory(Files.createDirectories(scratch), PREFIX)
                .toRealPath();
    }

    public Path root() {
        return root;
    }

    /** Where the repository's {@code path} lies. */
    public Path place(String path) {
        return root.resolve("repository")
                .resolve(UNSAFE.matcher(path)
                        .replaceAll(unsafe ->
                                "+" + HexFormat.of().formatHex(unsafe.group().getBytes(StandardCharsets.UTF_8)) + "+"));
    }

    /** A place for a file or folder that is not the repository's. */
    public Path fresh() {
        return root.resolve("made-" + ++made + ".d");
    }

    /** @param label what messages call the file */
    public Path write(Path file, String label, byte[] content) throws IOException, RenderException {
        if (charged != null) {
            charged.add(label, content.length);
        }
        Files.createDirectories(file.getParent());
        labels.put(file, label);
        return Files.write(file, content);
    }

    /** The label of the last file or kustomization that {@code text} names by its absolute path. */
    public Optional<String> lastNamedIn(String text) {
        return Pattern.compile(Pattern.quote(root.toString()) + "[A-Za-z0-9._/+-]*")
                .matcher(text)
                .results()
                .map(found -> Path.of(found.group()))
                .flatMap(path -> Stream.of(path, path.resolve(BuildStaging.FILE_NAME)))
                .flatMap(path -> Stream.ofNullable(labels.get(path)))
                .reduce((_, later) -> later);
    }

    @Override
    public void close() throws IOException {
        try (var _ = charged) {
            TempFolder.delete(root);
        }
    }
}

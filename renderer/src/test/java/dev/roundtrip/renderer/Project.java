package dev.roundtrip.renderer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A folder of source files, and a renderer for it. */
final class Project {
    final Path root;
    final Path scratch;

    Project(Path temporary) throws IOException {
        root = Files.createDirectory(temporary.resolve("source"));
        scratch = Files.createDirectory(temporary.resolve("scratch"));
    }

    static String configMap(String name) {
        return configMap(name, "1");
    }

    static String configMap(String name, String value) {
        return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  value: \"%s\"\n"
                .formatted(name, value);
    }

    static List<String> names(Rendering rendering) {
        return rendering.objects().stream()
                .map(object -> object.manifest().key().name())
                .toList();
    }

    /** The text at {@code path} in each object that has any. */
    static List<String> textsAt(Rendering rendering, String path) {
        return rendering.objects().stream()
                .map(object -> FieldPath.parse(path).get(object.manifest().tree()))
                .filter(value -> !value.isMissingNode())
                .map(value -> value.asString())
                .toList();
    }

    Project file(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), text);
        return this;
    }

    Project link(String path, String target) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.createSymbolicLink(root.resolve(path), Path.of(target));
        return this;
    }

    Rendering render(String path) throws RenderException {
        return render(path, KustomizeOptions.NONE);
    }

    Rendering render(String path, KustomizeOptions options) throws RenderException {
        try {
            return new Renderer(new RenderTools(scratch, false))
                    .render(new FolderTree(root), new RenderRequest(path, options));
        } finally {
            assertThat(scratch).isEmptyDirectory();
        }
    }

    String failure(String path) {
        return failure(path, KustomizeOptions.NONE);
    }

    String failure(String path, KustomizeOptions options) {
        RenderException failure = catchThrowableOfType(RenderException.class, () -> render(path, options));
        assertThat(failure).hasNoCause().hasMessageNotContainingAny(scratch.toString(), "s3cret");
        return failure.getMessage();
    }
}

package dev.roundtrip.renderer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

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

    /** The options that add the label {@code patched} to every object. */
    static KustomizeOptions patching() {
        JsonNode patch = Json.parse("""
                {"target": {"name": ".*"}, "patch": "- {op: add, path: /metadata/labels, value: {patched: 'yes'}}"}""");
        return new KustomizeOptions(List.of(patch), List.of(), List.of(), Map.of(), false);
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

    /** A chart with no templates, named after its folder. */
    Project chart(String folder, String moreMetadata) throws IOException {
        String name = folder.substring(folder.lastIndexOf('/') + 1);
        return file(
                folder + "/Chart.yaml", "apiVersion: v2\nname: %s\nversion: 1.0.0\n%s".formatted(name, moreMetadata));
    }

    /** Runs a program in the source folder, and gives what it printed. */
    String run(String program, String... arguments) throws IOException, RenderException {
        Program.Outcome outcome = Program.find(new RenderTools(scratch, false), program, "the test")
                .run(List.of(arguments), root, Map.of("HOME", root.getParent().toString()));
        assertThat(outcome).isInstanceOf(Program.Output.class);
        return new String(((Program.Output) outcome).bytes(), StandardCharsets.UTF_8);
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
        return render(new RenderRequest(path, options));
    }

    Renderer renderer() {
        return new Renderer(new RenderTools(scratch, false));
    }

    Rendering render(RenderRequest request) throws RenderException {
        try {
            return renderer().render(new FolderTree(root), request);
        } finally {
            assertThat(scratch).isEmptyDirectory();
        }
    }

    String failure(String path) {
        return failure(path, KustomizeOptions.NONE);
    }

    String failure(String path, KustomizeOptions options) {
        return failure(new RenderRequest(path, options));
    }

    String failure(RenderRequest request) {
        RenderException failure = catchThrowableOfType(RenderException.class, () -> render(request));
        assertThat(failure).hasNoCause().hasMessageNotContainingAny(scratch.toString(), "s3cret");
        return failure.getMessage();
    }
}

package dev.roundtrip.renderer;

import static dev.roundtrip.renderer.SourceFolder.names;
import static dev.roundtrip.renderer.SourceFolder.textsAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderTools;
import dev.roundtrip.renderer.model.RenderedObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ArrayNode;

/** Awkward files, each beside kubectl's reading of it, and whole commits of them. */
class SamplesTest {
    private static final Path RESOURCES = Path.of("src/test/resources");

    @TempDir
    Path scratch;

    private RenderResult render(String folder, String path) throws RenderException {
        return new Renderer(new RenderTools(scratch, false))
                .render(new FolderTree(RESOURCES.resolve(folder)), new RenderRequest(path, KustomizeOptions.NONE));
    }

    static List<String> samples() throws IOException {
        try (Stream<Path> files = Files.list(RESOURCES.resolve("yaml"))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> !name.endsWith(".want"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("samples")
    void meansWhatItMeansToKubectl(String name) throws Exception {
        String want = Files.readString(RESOURCES.resolve("yaml").resolve(name.replaceFirst("\\.\\w+$", ".want")));
        if (want.strip().equals("error")) {
            assertThatThrownBy(() -> render("yaml", name))
                    .isInstanceOf(RenderException.class)
                    .hasMessageMatching(name + ":\\d+.*");
        } else {
            ArrayNode objects = Json.array();
            render("yaml", name)
                    .objects()
                    .forEach(object -> objects.add(object.manifest().tree()));
            assertThat(Json.same(objects, Json.parse(want)))
                    .as(Json.print(objects))
                    .isTrue();
        }
    }

    @Test
    void readsEveryShapeOfFile() throws Exception {
        RenderResult rendering = render("cases/yaml-file-shapes/1", "");

        assertThat(names(rendering))
                .containsExactly(
                        "bom", "crlf-a", "crlf-b", "doc-a", "doc-b", "list-a", "list-b", "short", "json-a", "json-b",
                        "typed-a", "typed-b", "utf16-a", "utf16-b");
        assertThat(textsAt(rendering, ".kind")).hasSize(14).containsOnly("ConfigMap");
        assertThat(textsAt(rendering, ".data.text")).containsExactly("one\ntwo\n", "above\n---\nbelow\n");
        assertThat(rendering.notices())
                .map(notice -> notice.substring(0, notice.indexOf(':')))
                .containsExactly("comments.yaml", "empty.yaml", "patch.json", "values.yaml");
        assertThat(rendering.objects()).map(RenderedObject::origin).contains("documents.yaml:5", "list.yaml:1, item 2");
    }

    @Test
    void failsOnAMistypedKind() {
        assertThatThrownBy(() -> render("cases/yaml-file-shapes/2", ""))
                .hasMessageStartingWith("bom.yaml:1: the manifest has no kind");
    }

    @Test
    void tellsAnEmptyFolderFromAMissingOne() throws Exception {
        assertThat(names(render("cases/prune-empty-render/1", "app"))).containsExactly("settings");
        assertThat(render("cases/prune-empty-render/2", "app").objects()).isEmpty();
        assertThat(render("cases/prune-empty-render/3", "app").objects()).isEmpty();
        assertThatThrownBy(() -> render("cases/prune-empty-render/4", "app"))
                .hasMessageStartingWith("the path app does not exist");
    }
}

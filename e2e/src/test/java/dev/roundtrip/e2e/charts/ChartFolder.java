package dev.roundtrip.e2e.charts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.model.Decryption;
import dev.roundtrip.renderer.model.HelmOptions;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderTools;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Writes charts into a folder, and renders them with one scratch folder. */
record ChartFolder(Path folder) {
    /** A chart whose one ConfigMap is named after it and its version. */
    Path write(String name, String moreMetadata) {
        Path chart = folder.resolve(name);
        Folders.write(
                chart.resolve("Chart.yaml"),
                "apiVersion: v2\nname: %s\nversion: 0.1.0\n%s".formatted(name, moreMetadata));
        Folders.write(
                chart.resolve("templates/map.yaml"),
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Chart.Name }}-{{ .Chart.Version }}'}}");
        return chart;
    }

    RenderResult render(Path chart, HelmOptions options) throws RenderException {
        return new Renderer(new RenderTools(folder.resolve("scratch"), false))
                .render(new FolderTree(chart), new RenderRequest("", KustomizeOptions.NONE, options, Decryption.NONE));
    }

    RenderException failure(Path chart, HelmOptions options) {
        RenderException failure = catchThrowableOfType(RenderException.class, () -> render(chart, options));
        assertThat(failure).hasNoCause().hasMessageNotContaining("s3cret");
        return failure;
    }

    static List<String> names(RenderResult rendering) {
        return rendering.objects().stream()
                .map(object -> object.manifest().key().name())
                .toList();
    }

    static JsonNode named(RenderResult rendering, String name) {
        return rendering
                .objects()
                .get(names(rendering).indexOf(name))
                .manifest()
                .tree();
    }
}

package dev.roundtrip.renderer.plain;

import static dev.roundtrip.renderer.SourceFolder.configMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.model.Decryption;
import dev.roundtrip.renderer.model.HelmOptions;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.RenderRequest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A path that does not exist stands for one that a commit has deleted. */
class InputFilesTest {
    private SourceFolder project;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        project = new SourceFolder(folder);
    }

    @Test
    void ofAPlainFolder() throws Exception {
        project.file("apps/shop/a.yaml", configMap("a"))
                .file("apps/shop/README.md", "Hello")
                .file("apps/shop/drafts/b.yaml", configMap("b"))
                .file(".sourceignore", "drafts/\nold-*\n")
                .file("shared/c.yaml", configMap("c"))
                .link("apps/shop/c.yaml", "../../shared/c.yaml")
                .file("apps/shop/sub/kustomization.yaml", "resources: [d.yaml]")
                .file("apps/shop/sub/d.yaml", configMap("d"))
                .file("apps/shop/sub/unused.yaml", configMap("e"));

        InputFiles inputs = inputsOf(new RenderRequest("apps/shop", KustomizeOptions.NONE));

        assertThat(List.of(
                        "apps/shop/a.yaml",
                        "apps/shop/gone.yaml",
                        "apps/shop/gone/x.json",
                        ".sourceignore",
                        "apps/.sourceignore",
                        "apps/shop/c.yaml",
                        "shared/c.yaml",
                        "apps/shop/sub/d.yaml",
                        "apps"))
                .allMatch(inputs::contains);
        assertThat(List.of(
                        "README.md",
                        "apps/shop/README.md",
                        "apps/shop/drafts/b.yaml",
                        "apps/shop/old-1.yaml",
                        "apps/shop/.github/x.yaml",
                        "apps/shop2/a.yaml",
                        "shared/other.yaml",
                        "apps/shop/sub/unused.yaml"))
                .noneMatch(inputs::contains);
    }

    @Test
    void ofAKustomizationWithABaseElsewhere() throws Exception {
        project.file("prod/kustomization.yaml", "resources: [../base]")
                .file("prod/unused.yaml", configMap("b"))
                .file("base/kustomization.yaml", "resources: [a.yaml]")
                .file("base/a.yaml", configMap("a"));

        InputFiles inputs = inputsOf(new RenderRequest("prod", KustomizeOptions.NONE));

        // The folder's own path is what changes when it is a submodule.
        assertThat(List.of("prod/kustomization.yaml", "base/kustomization.yaml", "base/a.yaml", "base"))
                .allMatch(inputs::contains);
        assertThat(List.of("prod/unused.yaml", "base/README.md", "staging/kustomization.yaml"))
                .noneMatch(inputs::contains);
    }

    @Test
    void ofAChartWithValuesAndADependencyElsewhere() throws Exception {
        project.chart("shop", "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]")
                .chart("lib", "")
                .file("shop/templates/a.yaml", configMap("a"))
                .file("shop/README.md", "Hello")
                .file("shop/.helmignore", "notes/\n")
                .file("shop/notes/todo.txt", "More")
                .file("values/prod.yaml", "a: 1");
        HelmOptions helm = HelmOptions.DEFAULT.withValues(List.of("../values/prod.yaml"), List.of(), Json.object());

        InputFiles inputs = inputsOf(new RenderRequest("shop", KustomizeOptions.NONE, helm, Decryption.NONE));

        assertThat(List.of("shop/templates/a.yaml", "shop/templates/gone.yaml", "lib/Chart.yaml", "values/prod.yaml"))
                .allMatch(inputs::contains);
        assertThat(List.of("shop/README.md", "shop/notes/todo.txt", "values/staging.yaml"))
                .noneMatch(inputs::contains);
    }

    /** After a second render, which reads nothing again. */
    private InputFiles inputsOf(RenderRequest request) throws Exception {
        Renderer renderer = project.renderer();
        FolderTree tree = new FolderTree(project.root);
        for (int i = 0; i < 2; i++) {
            if (renderer.chartDigest(tree, request).isEmpty()) {
                renderer.render(tree, request);
            }
        }
        return renderer.inputs(tree, request);
    }
}

package dev.roundtrip.renderer.plain;

import static dev.roundtrip.renderer.SourceFolder.configMap;
import static dev.roundtrip.renderer.SourceFolder.names;
import static dev.roundtrip.renderer.SourceFolder.textsAt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.model.RenderResult;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlainFolderTest {
    private SourceFolder project;

    @BeforeEach
    void create(@TempDir Path temporary) throws IOException {
        project = new SourceFolder(temporary);
    }

    @ParameterizedTest
    @ValueSource(strings = {"apps", "./apps/", "/apps", "apps//", "other/../apps", "apps/a.yaml", ".", "/", ""})
    void takesAnySpellingOfThePath(String path) throws Exception {
        assertThat(names(project.file("apps/a.yaml", configMap("a")).render(path)))
                .containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {apiVersion: v1, kind: Job, metadata: {generateName: a-}}           | generateName
            {apiVersion: v1, kind: Job}                                         | no metadata.name
            {apiVersion: v1, kind: Job, metadata: {name: 7}}                    | metadata.name is not text
            {apiVersion: v1, kind: Job, metadata: {name: a, namespace: no}}     | metadata.namespace is not text
            apiVersion:v1\\nkind:Job                                            | not a map
            {apiVersion: v1, kind: 'Job ', metadata: {name: a}}                 | kind holds a space
            {kind: Job, metadata: {name: a}}                                    | no apiVersion
            {ApiVersion: v1, Kind: Job, metadata: {name: a}}                    | no apiVersion
            [{apiVersion: v1, kind: Job, metadata: {name: a}}]                  | not a map
            {items: [{apiVersion: v1, kind: Job, metadata: {name: a}}]}         | no apiVersion
            {apiVersion: v1, kind: List, item: []}                              | needs a list
            {apiVersion: v1, kind: List, items: [{metadata: {name: a}}]}        | item 1: the manifest has no kind
            {apiVersion: v1, kind: Job, metadata: {name: a}, items: []}         | has items
            {apiVersion: v1, kind: Job, metadata: {name: a}}\\n---\\nb: s3cret  | a.yaml:3: the manifest has no apiVersion
            version https://git-lfs.github.com/spec/v1\\noid sha256:0\\nsize 9  | Git LFS
            """)
    void refusesWhatIsAlmostAManifest(String text, String words) throws Exception {
        assertThat(project.file("a.yaml", text.replace("\\n", "\n")).failure(""))
                .startsWith("a.yaml:")
                .contains(words);
    }

    @Test
    void aKindThatEndsInListNeedNotBeOne() throws Exception {
        project.file("a.yaml", "{apiVersion: example.org/v1, kind: AllowList, metadata: {name: a}}");
        assertThat(names(project.render(""))).containsExactly("a");
    }

    @Test
    void anObjectMayBeDeclaredTwiceOnlyInTheSameWay() throws Exception {
        project.file("a.yaml", configMap("a")).file("b/a.yaml", "# again\n" + configMap("a"));
        assertThat(names(project.render(""))).containsExactly("a");

        assertThat(project.file("c.yaml", configMap("a", "s3cret")).failure(""))
                .contains("ConfigMap a is declared twice", "a.yaml:1", "c.yaml:1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.yaml                      | b c
            /a.yaml                     | a deep b c
            apps/a.yaml                 | deep b c
            x/                          | a
            b.yaml/                     | a deep b c
            *.yaml;!b.yaml              | b
            x/;!b.yaml                  | a
            /*;!/apps/                  | a deep b c
            apps/*;!apps/x              | deep b c
            apps/**/c.yaml              | a deep b
            **/x/*.yaml                 | a c
            apps/x/**;!apps/x/b.yaml    | a b
            [a-b].y?ml                  | c
            [!a].yaml                   | a deep
            `#b.yaml;;c.yaml  `         | a deep b
            """)
    void ignoresAsGitDoes(String rules, String kept) throws Exception {
        project.file(".sourceignore", rules.replace(";", "\r\n"))
                .file("apps/a.yaml", configMap("a"))
                .file("apps/x/a.yaml", configMap("deep"))
                .file("apps/x/b.yaml", configMap("b"))
                .file("apps/x/y/c.yaml", configMap("c"));
        assertThat(String.join(" ", names(project.render("apps")))).isEqualTo(kept);
    }

    @Test
    void aDeeperIgnoreFileHasTheLastWord() throws Exception {
        project.file(".sourceignore", "\uFEFF*.yaml")
                .file("apps/.sourceignore", "!/a.yaml")
                .file("apps/a.yaml", configMap("a"))
                .file("apps/x/a.yaml", "kind: [");
        assertThat(names(project.render(""))).containsExactly("a");
    }

    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anIgnorePatternWithManyWildcardsDoesNotStallTheRender() throws Exception {
        String folders = "a/".repeat(40);
        project.file(".sourceignore", "*a".repeat(20) + "*b.yaml\n" + "**/a/".repeat(20) + "c.yaml")
                .file(folders + "a".repeat(200) + ".yaml", configMap("kept"))
                .file(folders + "a".repeat(200) + "b.yaml", configMap("b"))
                .file(folders + "c.yaml", configMap("c"));
        assertThat(names(project.render(""))).containsExactly("kept");
    }

    @Test
    void followsLinksInsideTheRepository() throws Exception {
        project.file("common/a.txt", configMap("a"))
                .file("common/more/b.yaml", configMap("b"))
                .link("all", "common")
                .link("app/a.yaml", "../all/a.txt")
                .link("app/more", "../all/more")
                .link("app/notes", "../common/a.txt")
                .link("current", "app");
        assertThat(names(project.render("current"))).containsExactly("a", "b");
    }

    @ParameterizedTest
    @CsvSource({
        "../../outside, leaves the repository",
        "/outside, leaves the repository",
        "link, loop of links",
        ".., leads back",
        "., leads back",
        "gone, points to nothing"
    })
    void refusesABadLink(String target, String words) throws Exception {
        assertThat(project.link("app/link", target).failure("app")).contains(words);
        assertThat(project.file(".sourceignore", "link").render("app").objects())
                .isEmpty();
    }

    @Test
    void refusesAPathOutsideTheRepository() {
        assertThat(project.failure("../scratch")).contains("leaves the repository");
    }

    @Test
    void skipsAChartBelow() throws Exception {
        project.file("chart/Chart.yaml", "apiVersion: v2").file("chart/templates/a.yaml", "{{ . }}");
        assertThat(project.render("").notices()).singleElement().asString().startsWith("chart: skipped");
    }

    @Test
    void buildsKustomizationsBelowAndLetsAnOverlayWinOverItsBase() throws Exception {
        project.file("base/kustomization.yaml", "resources: [a.yaml]")
                .file("base/a.yaml", configMap("a"))
                .file("extra/kustomization.yaml", "kind: Component\nresources: [c.yaml]")
                .file("extra/c.yaml", configMap("c"))
                .file("patch.yaml", configMap("a", "patched"))
                .file("plain.yaml", configMap("plain"))
                .file("prod/kustomization.yml", "resources: [../base]\npatches: [{path: ../patch.yaml}]");

        RenderResult rendering = project.render("");

        assertThat(names(rendering)).containsExactly("plain", "a");
        assertThat(textsAt(rendering, ".data.value")).containsExactly("1", "patched");
        assertThat(rendering.notices())
                .map(notice -> notice.substring(0, notice.indexOf(',')))
                .containsExactly("base: skipped", "extra: skipped", "patch.yaml: skipped");
    }

    @Test
    void deploysNoBaseBesideTheKustomizationThatIncludesIt() throws Exception {
        project.file("base/kustomization.yaml", "resources: [a.yaml]")
                .file("base/a.yaml", configMap("a"))
                .file("middle/kustomization.yaml", "resources: [../base]\nnameSuffix: -m")
                .file("other.yaml", configMap("other"))
                .file("prod/Kustomization", "resources: [../middle, ../shared.yaml]\nnamePrefix: prod-")
                .file("shared.yaml", configMap("shared"));

        RenderResult rendering = project.render("");

        assertThat(names(rendering)).containsExactly("other", "prod-a-m", "prod-shared");
        assertThat(rendering.notices())
                .containsExactly(
                        "base: skipped, because the kustomization in middle includes it",
                        "middle: skipped, because the kustomization in prod includes it",
                        "shared.yaml: skipped, because the kustomization in prod includes it");
        assertThat(names(project.render("base"))).containsExactly("a");
    }
}

package dev.roundtrip.renderer.helm;

import static dev.roundtrip.renderer.SourceFolder.configMap;
import static dev.roundtrip.renderer.SourceFolder.names;
import static dev.roundtrip.renderer.SourceFolder.textsAt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.chart.HelmIgnore;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes into a chart: its files, links, dependencies, CRDs and schemas. */
class ChartContentTest {
    private static final String OWN_NAME = configMap("{{ .Chart.Name }}");

    private SourceFolder project;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        project = new SourceFolder(folder).chart("app", "");
    }

    private static String crd(String group) {
        return """
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: things.%1$s}
                spec: {group: %1$s, names: {kind: Thing}, versions: [{name: v1, served: true}]}
                """.formatted(group);
    }

    @Test
    void takesVendoredAndLocalDependencies() throws Exception {
        project.chart("app", """
                        dependencies:
                          - {name: packed, version: 1.x, repository: 'https://charts.invalid'}
                          - {name: folder}
                          - {name: local, version: ^1.0.0, repository: 'file://../local'}
                          - {name: local, version: ^1.0.0, repository: 'file://../local', alias: again}
                        """)
                .chart("local", "dependencies: [{name: deep, version: 1.0.0, repository: 'file://../deep'}]")
                .chart("deep", "")
                .chart("packed", "")
                .chart("app/charts/folder", "")
                .file("app/charts/old/Chart.yaml", "{apiVersion: v2, name: local, version: 0.1.0}")
                .file("app/.helmignore", "ignored.yaml");
        for (String chart : new String[] {"local", "packed", "app/charts/folder", "app/charts/old"}) {
            project.file(chart + "/templates/a.yaml", OWN_NAME);
        }
        project.file("deep/templates/ignored.yaml", OWN_NAME)
                .run("helm", "package", "packed", "--destination=app/charts");
        assertThat(names(project.render("app")))
                .containsExactlyInAnyOrder("packed", "folder", "local", "again", "deep");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {name: db}                                           | app/Chart.yaml: the dependency db is missing from charts/
            {name: db, repository: '@stable'}                    | its repository is no URL
            {name: db, repository: 'file://../db'}               | there is no Chart.yaml
            {name: db, repository: 'file://../../db'}            | leaves the repository
            {name: app, repository: 'file://.'}                  | depends on itself
            {name: lib, version: 2.x, repository: 'file://../lib'} | should be lib 2.x, but is lib 1.0.0
            {name: db, repository: 'https://me:s3cret@charts.invalid'} | holds credentials
            {name: ../db, repository: 'file://../lib'}           | no valid name
            """)
    void aBadDependencyIsNamed(String dependency, String expected) throws Exception {
        project.chart("lib", "").chart("app", "dependencies: [" + dependency + "]");
        assertThat(project.failure("app")).contains(expected);
    }

    @Test
    void takesTheCrdsOfEnabledChartsAndLetsTemplatesSeeThem() throws Exception {
        project.chart(
                        "app",
                        "dependencies: [{name: used, condition: used.enabled}, {name: unused, condition: unused.enabled}]")
                .file("app/values.yaml", "{used: {enabled: true}, unused: {enabled: false}}")
                .chart("app/charts/used", "")
                .chart("app/charts/unused", "")
                .file("app/crds/a.yaml", crd("a.test"))
                .file("app/crds/README.md", "*")
                .file(
                        "app/charts/used/crds/deep/b.yaml",
                        crd("b.test") + "---\n" + crd("a.test").replace("v1, served", "v2, served"))
                .file("app/charts/unused/crds/c.yaml", crd("c.test"))
                .file("app/templates/a.yaml", configMap("seen", """
                        {{.Capabilities.APIVersions.Has "a.test/v1"}} {{ not ($.Capabilities.APIVersions.Has "b.test/v1/Thing") }} \
                        {{ .Capabilities.APIVersions.Has "c.test/v1" }}"""));
        RenderResult rendering = project.render("app", SourceFolder.patching());
        assertThat(rendering.objects())
                .filteredOn(RenderedObject::chartCrd)
                .extracting(RenderedObject::origin)
                .containsExactly("app/crds/a.yaml:1", "app/charts/used/crds/deep/b.yaml:1");
        assertThat(rendering.objects()).hasSize(3);
        assertThat(textsAt(rendering, ".data.value")).containsExactly("true false false");
        assertThat(rendering.notices()).singleElement().asString().contains("skipped, because app/crds/a.yaml:1 has");
    }

    @Test
    void followsLinksInsideTheRepositoryOnly() throws Exception {
        project.file("common/a b.txt", "linked")
                .link("app/files", "../common")
                .file("app/templates/a.yaml", configMap("a", "{{ .Files.Get `files/a b.txt` }}"))
                .file("app/templates/.a.yaml.swp", "{{");
        assertThat(textsAt(project.render("app/Chart.yaml"), ".data.value")).containsExactly("linked");

        project.link("app/outside", "../../scratch");
        assertThat(project.failure("app")).contains("the link app/outside leaves the repository");
        project.file("app/.helmignore", "outside").link("app/loop", ".");
        assertThat(project.failure("app")).contains("links form a loop");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'$ref': 'other.json'}",
                "{'properties': {'a': {'items': [{'$ref': 'file:///other.json#/a'}]}}}",
                "{'$dynamicRef': '../other.json'}",
                "{'$schema': 'file:///other.json'}",
                "{'$ref': 'https://schemas.invalid/a.json'}",
                "{'$id': 'https://schemas.invalid/a.json', 'not': {'$ref': 'b.json'}}",
                "{'$ref': 'other.json', 'default': {'$id': 'other.json'}}"
            })
    void aSchemaMayNotReferOutside(String schema) throws Exception {
        project.chart("db", "")
                .file("db/values.schema.json", schema.replace('\'', '"'))
                .run("helm", "package", "db", "--destination=app/charts");
        assertThat(project.failure("app"))
                .contains("app/charts/db-1.0.0.tgz", "values.schema.json: the $", "leaves the repository");
    }

    @Test
    void aSchemaMayReferToItself() throws Exception {
        project.file("app/values.yaml", "{a: 1, b: 2}").file("app/values.schema.json", """
                {"$schema": "http://json-schema.org/draft-07/schema#", "$id": "https://schemas.invalid/a.json",
                 "definitions": {"n": {"type": "integer"}, "s": {"$id": "s.json", "type": "string"}},
                 "properties": {"a": {"$ref": "#/definitions/n"}, "b": {"$ref": "s.json"}, "$ref": {"type": "string"}}}""");
        assertThat(project.failure("app")).contains("at '/b': got number, want string");
    }

    @Test
    void aBrokenPackageIsNamed() throws Exception {
        project.file("app/charts/db-1.0.0.tgz", "version https://git-lfs.github.com/spec/v1");
        assertThat(project.failure("app")).startsWith("app/charts/db-1.0.0.tgz is not a packaged chart");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            *.md,     docs/a.md, false, true
            /*.md,    docs/a.md, false, false
            docs/*,   docs/a.md, false, true
            docs/*,   x/docs/a,  false, false
            tests/,   a/tests,   true,  true
            tests/,   a/tests,   false, false
            !keep,    other,     false, true
            !keep,    keep,      false, false
            """)
    void helmignoreIsReadAsHelmReadsIt(String rule, String path, boolean folder, boolean ignored) throws Exception {
        assertThat(new HelmIgnore(".helmignore", rule.getBytes(UTF_8)).ignores(path, folder))
                .isEqualTo(ignored);
    }
}

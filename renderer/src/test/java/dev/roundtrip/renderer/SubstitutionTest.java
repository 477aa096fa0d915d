package dev.roundtrip.renderer;

import static dev.roundtrip.renderer.Project.configMap;
import static dev.roundtrip.renderer.Project.names;
import static dev.roundtrip.renderer.Project.textsAt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubstitutionTest {
    private static final Map<String, String> VARIABLES = Map.of(
            "word",
            "hello",
            "path",
            "a/b/c.tar.gz",
            "empty",
            "",
            "count",
            "3",
            "quote",
            "\"",
            "lines",
            "a\nb\n",
            "star",
            "*s3cret");
    private static final KustomizeOptions OPTIONS =
            new KustomizeOptions(List.of(), List.of(), List.of(), VARIABLES, true);

    private Project project;

    @BeforeEach
    void create(@TempDir Path temporary) throws IOException {
        project = new Project(temporary);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ${word} $word $(word) $                 | hello $word $(word) $
            $${word} $$ $$${word}                   | ${word} $ $hello
            <${none}>                               | <>
            ${none:=a} ${empty:-b} ${none=c}        | a b c
            ${word:=a} ${none:=x-${word}-y}         | hello x-hello-y
            ${word^} ${word^^} ${none:=${word,,}}   | Hello HELLO hello
            ${#word} ${word:1} ${word:1:3} ${word:1:-1} <${word:9}> | 5 ello ell ell <>
            ${path#*/} ${path##*/}                  | b/c.tar.gz c.tar.gz
            ${path%.*} ${path%%.*} ${path%x}        | a/b/c.tar a/b/c a/b/c.tar.gz
            ${word/l/L} ${word//l/} ${word/x/y}     | heLlo heo hello
            ${word/#he/x} ${word/%lo/x} ${word/%x/y} | xllo helx hello
            ${path//\\//-}                          | a-b-c.tar.gz
            """)
    void expands(String text, String expanded) throws Exception {
        assertThat(new Template(text, VARIABLES, "a.yaml").expand()).isEqualTo(expanded);
    }

    @ParameterizedTest
    @ValueSource(strings = {"${", "${}", "${s3cret", "${s3cret.b}", "${a:=s3cret", "${a/s3cret}"})
    void refusesAMalformedExpression(String text) throws Exception {
        assertThat(project.file("a.yaml", configMap("a", text)).failure("", OPTIONS))
                .startsWith("a.yaml:1, ConfigMap a: ")
                .contains("$${");
    }

    @Test
    void readsTheResultAsYaml() throws Exception {
        project.file("a.yaml", """
                apiVersion: v1
                kind: Blob
                metadata:
                  name: ${word}
                spec:
                  number: ${count}
                  text: ${quote}${count}${quote}
                  joined: ${lines}${none}
                """);

        Rendering rendering = project.render("", OPTIONS);

        assertThat(names(rendering)).containsExactly("hello");
        assertThat(rendering.objects().getFirst().manifest().tree().get("spec"))
                .isEqualTo(Json.parse("{\"number\": 3, \"text\": \"3\", \"joined\": \"ab\"}"));
        assertThat(rendering.notices()).singleElement().asString().startsWith("a.yaml:1: the variable none is not set");
        assertThat(names(project.render(""))).containsExactly("${word}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"labels", "annotations"})
    void leavesAMarkedObjectAlone(String field) throws Exception {
        project.file(
                "a.yaml",
                configMap("a\n  " + field + ": {kustomize.toolkit.fluxcd.io/substitute: disabled}", "${word}"));
        assertThat(textsAt(project.render("", OPTIONS), ".data.value")).containsExactly("${word}");
    }

    @Test
    void quotesNoValueThatBreaksTheYaml() throws Exception {
        assertThat(project.file("a.yaml", configMap("a", "${star}")).failure("", OPTIONS))
                .contains("ConfigMap a: after variables are replaced");
        assertThat(OPTIONS.toString()).doesNotContain("s3cret");
    }

    @Test
    void findsObjectsThatBecomeTheSame() throws Exception {
        project.file("a.yaml", configMap("${word}", "1")).file("b.yaml", configMap("hello", "2"));
        assertThat(project.failure("", OPTIONS)).contains("ConfigMap hello is declared twice");
    }

    @Test
    void refusesABadName() {
        KustomizeOptions options = new KustomizeOptions(List.of(), List.of(), List.of(), Map.of("a-b", "s3cret"), true);
        assertThat(project.failure("", options)).contains("\"a-b\" cannot name a variable");
    }
}

package dev.roundtrip.renderer.edit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class DocumentEditorTest {
    /** The file, a path in its last document, the new value as JSON or nothing to remove it, and the file afterwards. */
    static Stream<Arguments> edits() {
        return Stream.of(
                arguments("# top\na:   2   # two\nb: 1\n", ".a", "5", "# top\na:   5   # two\nb: 1\n"),
                arguments("a: 'x'\n", ".a", "\"it's\"", "a: 'it''s'\n"),
                arguments("a: \"x\"\n", ".a", "\"y\"", "a: \"y\"\n"),
                arguments("a: \"80\"\n", ".a", "81", "a: 81\n"),
                arguments("a: x\n", ".a", "\"no\"", "a: \"no\"\n"),
                arguments("a: x\n", ".a", "\"1.10\"", "a: \"1.10\"\n"),
                arguments("a: &n 1\n", ".a", "2", "a: &n 2\n"),
                arguments("a: &n 1\nb: *n\n", ".b", "2", "a: &n 1\nb: 2\n"),
                arguments("a: &m {x: 1}\nb:\n  <<: *m\n", ".b.x", "2", "a: &m {x: 1}\nb:\n  <<: *m\n  x: 2\n"),
                arguments("a: # unset\nb: 1\n", ".a", "2", "a: 2 # unset\nb: 1\n"),
                arguments("a: 1", ".b", "2", "a: 1\nb: 2"),
                arguments("e: 😀😀\na: 1\n", ".a", "2", "e: 😀😀\na: 2\n"),
                arguments("on: 1\n", ".true", "2", "on: 2\n"),
                arguments("a: 1\n--- # next\n\na: 1\n---\n", ".a", "2", "a: 1\n--- # next\n\na: 2\n---\n"),
                arguments(
                        "a:\n    b: 1 # one\n\n# c\nc: 1\n",
                        ".a.d.e",
                        "[1]",
                        "a:\n    b: 1 # one\n    d:\n        e:\n        - 1\n\n# c\nc: 1\n"),
                arguments("a: {} # none\n", ".a.b", "1", "a: # none\n  b: 1\n"),
                arguments("a: {b: 1}\n", ".a.c", "\"x, y\"", "a: {b: 1, c: \"x, y\"}\n"),
                arguments("a: [1, 3]\n", ".a", "[0, 1, 2, 3]", "a: [0, 1, 2, 3]\n"),
                arguments(
                        "l:\n  - w: 100 # stable\n  - w: 0 # canary\n",
                        ".l",
                        "[{\"w\": 100}, {\"w\": 20}]",
                        "l:\n  - w: 100 # stable\n  - w: 20 # canary\n"),
                arguments(
                        "l:\n-   name: a\n",
                        ".l[name=\"b\"]",
                        "{\"image\": \"i\", \"name\": \"b\"}",
                        "l:\n-   name: a\n-   name: b\n    image: i\n"),
                arguments("l:\n- a # A\n- b # B\n- c # C\n", ".l", "[\"a\", \"c\"]", "l:\n- a # A\n- c # C\n"),
                arguments("l:\n- a: 1\n  b: 2\n", ".l[0].a", "", "l:\n- b: 2\n"),
                arguments("a:\n  b: 1\nc: 1\n", ".a.b", "", "a: {}\nc: 1\n"),
                arguments(
                        "a: | # conf\n    x\n    y\n\nb: 1\n",
                        ".a",
                        "\"x\\nz\\n\"",
                        "a: | # conf\n    x\n    z\n\nb: 1\n"),
                arguments("a: |+\n  x\n\n", ".b", "1", "a: |+\n  x\n\nb: 1\n"),
                arguments("a: x\n  # deep\n", ".a", "\"y\\nz\"", "a: \"y\\nz\"\n  # deep\n"),
                arguments("{\"a\":1,\"b\":\"x\"}", ".b", "\"y\"", "{\"a\":1,\"b\":\"y\"}"),
                arguments("{\"a\": 1}\n{\"a\": 1}\n", ".a", "2", "{\"a\": 1}\n{\"a\": 2}\n"),
                arguments(
                        "{\n\t\"a\\/\": \"\\ud83d\\ude00\"\n}\n",
                        ".b.c",
                        "\"x\"",
                        "{\n\t\"a\\/\": \"\\ud83d\\ude00\",\n\t\"b\": {\n\t\t\"c\": \"x\"\n\t}\n}\n"));
    }

    @ParameterizedTest
    @MethodSource("edits")
    void onlyTheValueChanges(String before, String path, String value, String after) throws UneditableException {
        assertThat(edit(before, path, value)).isEqualTo(after);
        if (before.contains("\n")) {
            assertThat(edit(before.replace("\n", "\r\n"), path, value)).isEqualTo(after.replace("\n", "\r\n"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void theEncodingAndItsMarkStay(Charset charset) throws UneditableException {
        assertThat(edit("\uFEFFa: é\r\n".getBytes(charset), ".b", "\"ü\""))
                .isEqualTo("\uFEFFa: é\r\nb: ü\r\n".getBytes(charset));
    }

    @Test
    void whatAnAnchorSharesIsLeftAlone() {
        for (List<String> shared : List.of(
                List.of("a: &n 1\nb: *n\n", ".a"),
                List.of("a: &m {x: 1}\nb: *m\n", ".a.x"),
                List.of("a: &m {x: 1}\nb: *m\n", ".b.x"),
                List.of("a: &m {x: {z: 1}}\nb: {<<: *m}\n", ".b.x.z"))) {
            assertThatThrownBy(() -> edit(shared.getFirst(), shared.getLast(), "2"))
                    .isInstanceOf(UneditableException.class)
                    .hasMessageContaining("anchor");
        }
    }

    private static String edit(String file, String path, String value) throws UneditableException {
        return new String(edit(file.getBytes(UTF_8), path, value), UTF_8);
    }

    private static byte[] edit(byte[] file, String path, String value) throws UneditableException {
        List<YamlReader.Document> documents = YamlReader.documents("file", file);
        ObjectNode wanted = (ObjectNode) documents.getLast().value();
        FieldPath.parse(path).set(wanted, value.isEmpty() ? Json.ABSENT : Json.parse(value));
        return DocumentEditor.edit(file, documents.size() - 1, wanted);
    }
}

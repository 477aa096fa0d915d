package dev.roundtrip.renderer.manifest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class YamlReaderTest {
    private static final String MANIFEST = "apiVersion: v1\nkind: Blob\nmetadata: {name: a}\n";

    private static List<YamlReader.Document> documents(String text) {
        return YamlReader.documents("app.yaml", text.getBytes(UTF_8));
    }

    @Test
    void agreesWithKubectlOnCorners() throws Exception {
        String file = Stream.of(
                        "[1_, _1, 1__0, 0x_1, 0_7, +.5, .5_5, ._5, -.5e3, 1e400, 0b-1, 0o8, 0X1F, 0O17, -0.0, 1.e3, ., 0x]",
                        "[0xFFFFFFFFFFFFFFFF, 0x1FFFFFFFFFFFFFFFF, 1e18, 1e19, 9223372036854775808, -9223372036854775809]",
                        "{1e3: a, 1e6: b, 1e21: c, 0.00001: d, 123456.789: e, .inf: f, 100000.0: g}",
                        "[kubectl, apply, -f, -]",
                        "{b:, c: [d:], \"e\":}",
                        "[\"\\' \\L \\P \\\\L \\\\/\", '\\L \\/', \\P, '\\']",
                        "[\"\\U000F0000 \\L\", \uDB80\uDC01]",
                        "{a: 1, <<: {a: 2}}",
                        "{\"<<\": {a: 2}}",
                        "[! 12, !foo 12, !!float '1e3', !!timestamp 2020-01-01]",
                        "|\n  one\u2028  two\u2029  [-]",
                        "one \u2028  two\u0085  three")
                .map(corner -> MANIFEST + "spec: " + corner + "\n")
                .collect(Collectors.joining("---\n"));

        assertThat(documents(file))
                .extracting(YamlReader.Document::value)
                .usingElementComparator((left, right) -> Json.same(left, right) ? 0 : 1)
                .containsExactlyElementsOf(Kubectl.read(file.getBytes(UTF_8)));
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments(MANIFEST + MANIFEST.replace("name: a", "name: s3cret"), 6, "run together"),
                arguments("kind: List\nitems:\n- kind: A\n  metadata: {}\n  kind: s3cret\n  metadata: {}", 6, "dash"),
                arguments("{\"kind\": \"A\",\n\"kind\": \"s3cret\"}", 2, "two manifests"),
                arguments("a: 1\n...\nb: s3cret\n", 3, "---"),
                arguments("  a: 1\nb: s3cret\n", 2, "indentation"),
                arguments("a: 1\r---\rb: s3cret\r", 1, "LF or CRLF"),
                arguments("---\ra: s3cret\r", 1, "LF or CRLF"),
                arguments("a: 1\n--- b: s3cret\n", 2, "only a comment"),
                arguments("a: 1\n---\n\nb: *s3cret\n", 4, "quotes"),
                arguments("a: &s3cret!\n", 1, "quotes"),
                arguments("a: &s3cret [*s3cret]\n", 1, "quotes"),
                arguments("a: @s3cret\n", 1, "quotes"),
                arguments("a: !s3cret!x y\n", 1, "quotes"),
                arguments("a: s3cret: x\n", 1, "quotes"),
                arguments("a: !!int s3cret\n", 1, "tag"),
                arguments("a: !!binary /w==\n", 1, "tag"),
                arguments("a: 1\nb: \"s3cret\nc: 2\n", 2, "never closed"),
                arguments("a: \"s3cret\\q\"\n", 1, "escape"),
                arguments("a: \"s3cret\\ud83d\"\n", 1, "escape"),
                arguments("a: 1\ns3cret\nb: 2\n", 2, "colon"),
                arguments("a: 1\nb: [s3cret\n", 2, "brackets"),
                arguments("a: 1\nb: s3cret\u0001\n", 2, "control character"),
                arguments("a:\u00A0s3cret\nb: 2\n", 2, "no-break space"),
                arguments("```yaml\na: s3cret\n```\n", 1, "Markdown"),
                arguments("<<: s3cret\n", 1, "merges only"),
                arguments("{\"a\": 1}\n{\"a\": 2}\n{\"a\": s3cret}", 3, "JSON"),
                arguments("{\"a\": 1e999}", 1, "not finite"),
                arguments("a: " + "[".repeat(5000), 1, "nested"),
                arguments("{\"a\": " + "[".repeat(5000), 1, "nested"));
    }

    @ParameterizedTest(name = "{index}: {2}")
    @MethodSource("faults")
    void namesLineAndRemedyButNoText(String text, int line, String words) {
        assertThatThrownBy(() -> documents(text))
                .isInstanceOf(YamlException.class)
                .hasMessageStartingWith("app.yaml:" + line + ": ")
                .hasMessageContaining(words)
                .hasMessageNotContaining("s3cret")
                .hasNoCause();
    }

    @Test
    void speaksOfJsonInAJsonFile() {
        assertThatThrownBy(() -> YamlReader.read("app.json", "{\n// note\n\"a\": 1}".getBytes(UTF_8)))
                .hasMessageStartingWith("app.json:2: this is not valid JSON");
    }

    @Test
    void refusesLatin1() {
        assertThatThrownBy(() -> YamlReader.read("app.yaml", "a: 1\nb: Zürich\n".getBytes(ISO_8859_1)))
                .hasMessage("app.yaml:2: the text is not valid UTF-8. Save the file as UTF-8");
    }

    @Test
    void boundsAliasExpansion() {
        StringBuilder text = new StringBuilder("a0: &a0 [x, x]\n");
        for (int i = 1; i < 40; i++) {
            text.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }
        assertThatThrownBy(() -> documents(text.toString())).hasMessageContaining("aliases expand");
    }

    @Test
    void givesEachAliasItsOwnCopy() {
        JsonNode value = documents("a: &x {b: 1}\nc: *x").getFirst().value();
        assertThat(value.get("a")).isEqualTo(value.get("c")).isNotSameAs(value.get("c"));
    }

    @Test
    void readsLargeDocuments() {
        String large = "x".repeat(5 << 20);
        assertThat(documents("a: " + large).getFirst().value().get("a").stringValue())
                .hasSameSizeAs(large);
    }

    @Test
    void countsLinesAcrossJsonAndYaml() {
        assertThat(documents("{\"a\":\n1}\n---\n# two\nb: 2\n---\n---\nc: 3"))
                .extracting(YamlReader.Document::line)
                .containsExactly(1, 5, 8);
    }

    @Test
    void readsOneDocumentOrNone() {
        assertThat(YamlReader.read("app.yaml", new byte[0])).isSameAs(Json.ABSENT);
        assertThatThrownBy(() -> YamlReader.read("app.yaml", "a: 1\n---\nb: 2".getBytes(UTF_8)))
                .hasMessageStartingWith("app.yaml:3: a second document");
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.of(
                        "a,: ,\n,  ,- ,[,],{,},\",',\\,&x ,*x,!,!!,%,|,>,?,#,\t,<<,---,...,1,\\U,FFFFFFFF,\\x,\u2028,😀"
                                .split(",", -1))
                .list()
                .ofMaxSize(12)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 5000)
    void failsOnlyWithItsOwnException(@ForAll("noise") String text) {
        try {
            documents(text).forEach(document -> Json.bytes(document.value()));
        } catch (YamlException e) {
            assertThat(e).hasMessageMatching("app\\.yaml:[1-9][0-9]*: .*");
        }
    }
}

package dev.roundtrip.renderer.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ManifestTest {
    private static Manifest manifest(String json) {
        return Manifest.of((ObjectNode) Json.parse(json.replace('\'', '"')));
    }

    @ParameterizedTest
    @CsvSource({"v1, Secret, shop, '', true, Secret shop/a", "example.org/v1, Secret, '', example.org, false, Secret a"
    })
    void hasAKey(String apiVersion, String kind, String namespace, String group, boolean secret, String shown) {
        Manifest manifest = manifest("{'apiVersion': '%s', 'kind': '%s', 'metadata': {'name': 'a', 'namespace': '%s'}}"
                .formatted(apiVersion, kind, namespace));
        assertThat(manifest.key()).isEqualTo(new ObjectKey(group, kind, namespace, "a"));
        assertThat(manifest.key().isSecret()).isEqualTo(secret);
        assertThat(manifest).hasToString(shown);
    }

    @Test
    void equalityIgnoresTheOrderOfKeys() {
        assertThat(manifest("{'a': {'x': 1, 'y': 2}, 'b': 2}"))
                .isEqualTo(manifest("{'b': 2, 'a': {'y': 2, 'x': 1}}"))
                .isNotEqualTo(manifest("{'b': 2, 'a': {'y': 2, 'x': '1'}}"));
    }

    @Test
    void cannotBeChangedThroughItsTreeOrBytes() {
        Manifest manifest = manifest("{'a': 1}");
        manifest.tree().put("a", 2);
        manifest.json()[0] = 0;
        assertThat(manifest).isEqualTo(manifest("{'a': 1}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a": [1, 2]}    | {"a": [1.0, 2e0]}  | true
            9007199254740993 | 9007199254740992   | false
            1                | "1"                | false
            {"a": null}      | {}                 | false
            null             | ''                 | false
            ''               | ''                 | true
            [1]              | 1                  | false
            1e999            | 1                  | false
            """)
    void comparesJsonByValue(String left, String right, boolean same) {
        assertThat(Json.same(Json.parse(left), Json.parse(right))).isEqualTo(same);
        assertThat(Json.same(Json.parse(right), Json.parse(left))).isEqualTo(same);
    }
}

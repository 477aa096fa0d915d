package dev.roundtrip.renderer.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.ObjectNode;

class FieldPathTest {
    private static ObjectNode pod() {
        return (ObjectNode) Json.parse("""
                {"labels": {"a.b/c": "x"},
                 "containers": [{"name": "app", "image": "a:1", "ports": [{"port": 80}]}, {"name": "log", "image": "l:1"}]}
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .labels["a.b/c"]                                       | "x"
            .labels.["a.b/c"]                                      | "x"
            .containers[name="log"].image                          | "l:1"
            .containers[1].image                                   | "l:1"
            .containers[0].ports[port=80,protocol="TCP"].port      | 80
            .containers[0].ports[port=81,protocol="TCP"]           | ''
            .containers[name="none"].image                         | ''
            .labels[0]                                             | ''
            """)
    void gets(String path, String value) {
        assertThat(FieldPath.parse(path).get(pod())).isEqualTo(Json.parse(value));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''            | 1
            spec          | 1
            .spec.        | 7
            .a[name=app]  | 9
            .a[name="x"   | 12
            .a[-1]        | 6
            .a.b/c        | 5
            .a["b         | 4
            """)
    void refusesWithPositionAndExample(String text, int position) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FieldPath.parse(text))
                .withMessageContaining("at position " + position + ". Write it like");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .                        | .labels                        | true
            .containers              | .containers[0].image           | true
            .containers[*].image     | .containers[name="log"].image  | true
            .containers[name="log"]  | .containers[1].image           | true
            .containers[1]           | .containers[name="log"]        | true
            .containers[name="app"]  | .containers[1].image           | false
            .containers[0].image     | .containers[0]                 | false
            .labels.*                | .labels["a.b/c"]               | true
            .labels[*]               | .labels["a.b/c"]               | false
            .label                   | .labels                        | false
            """)
    void covers(String path, String other, boolean covers) {
        assertThat(FieldPath.parse(path).covers(FieldPath.parse(other), pod())).isEqualTo(covers);
    }

    @Test
    void expandsWildcardsToPositions() {
        assertThat(FieldPath.parse(".containers[*].*").expand(pod()))
                .map(FieldPath::toString)
                .contains(".containers[0].ports", ".containers[1].image")
                .hasSize(5);
    }

    @Test
    void setMakesParentsAndItems() {
        ObjectNode object = Json.object();
        FieldPath.parse(".spec.env[name=\"A\"].value").set(object, Json.string("1"));
        FieldPath.parse(".spec.env[name=\"A\"].value").set(object, Json.string("2"));
        assertThat(object).isEqualTo(Json.parse("{\"spec\": {\"env\": [{\"name\": \"A\", \"value\": \"2\"}]}}"));
    }

    @Test
    void removesOnlyWhatIsThere() {
        ObjectNode pod = pod();
        FieldPath.parse(".containers[name=\"none\"]").remove(pod);
        FieldPath.parse(".containers[7]").remove(pod);
        FieldPath.parse(".none.deeper").set(pod, Json.ABSENT);
        assertThat(pod).isEqualTo(pod());

        FieldPath.parse(".containers[name=\"app\"]").set(pod, Json.ABSENT);
        assertThat(pod.get("containers"))
                .containsExactly(pod().get("containers").get(1));
    }

    @Test
    void theRootCanBeReplacedAndEmptied() {
        ObjectNode object = Json.object().put("old", 1);
        FieldPath.ROOT.set(object, pod());
        assertThat(object).isEqualTo(pod());
        FieldPath.ROOT.remove(object);
        assertThat(object).isEmpty();
    }

    @Test
    void anItemIsTheSameWhateverTypeHoldsItsNumber() {
        assertThat(new Step.Item(Map.of("port", LongNode.valueOf(80))))
                .isEqualTo(FieldPath.parse("[port=80]").steps().getFirst());
    }

    @Provide
    Arbitrary<FieldPath> paths() {
        Arbitrary<String> names =
                Arbitraries.strings().withChars("aZ09_$-.*/[]{}=,\"\\ \né").ofMaxLength(5);
        Arbitrary<JsonNode> values = Arbitraries.<JsonNode>oneOf(
                names.map(Json::string),
                names.map(name -> Json.object().set(name, Json.array().add(name))),
                Arbitraries.integers().map(IntNode::valueOf),
                Arbitraries.longs().map(LongNode::valueOf),
                Arbitraries.of(BooleanNode.TRUE, BooleanNode.FALSE));
        return Arbitraries.<Step>oneOf(
                        names.map(Step.Field::new),
                        Arbitraries.maps(names, values)
                                .ofMinSize(1)
                                .ofMaxSize(3)
                                .map(Step.Item::new),
                        Arbitraries.integers().between(0, 1_000_000).map(Step.Index::new),
                        Arbitraries.of(new Step.AnyField(), new Step.AnyItem()))
                .list()
                .ofMaxSize(5)
                .map(FieldPath::new);
    }

    @Property(seed = "1")
    void parsesWhatItPrints(@ForAll("paths") FieldPath path) {
        assertThat(FieldPath.parse(path.toString())).isEqualTo(path);
    }
}

package dev.roundtrip.controller.plan.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.Tables;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules that involve others' fields. {@code DifferentialIT} checks the rest against a real server. */
class ThreeWayMergeTest {
    @TestFactory
    Stream<DynamicTest> eachRowIsAppliedOrPatched() {
        return Tables.of("merge.yaml", row -> {
            ObjectNode live = object(row, row.path(row.has("live") ? "live" : "was"));
            ArrayNode entries = live.withObjectProperty("metadata").putArray("managedFields");
            row.path("owners")
                    .forEachEntry((entry, fields) -> entries.addObject()
                            .put("manager", entry.split("@", -1)[0])
                            .put("apiVersion", entry.contains("@") ? entry.split("@", -1)[1] : "v1")
                            .putObject("fieldsV1")
                            .set("f:spec", fields));
            ObjectNode untouched = live.deepCopy();

            ThreeWayMerge.Result result = ThreeWayMerge.of(new ThreeWayMerge.Input(
                    object(row, row.path("was")),
                    true,
                    object(row, row.path("git")),
                    live,
                    paths(row.path("kept")),
                    paths(row.path("lapsed")),
                    row.has("custom"),
                    manager -> switch (manager) {
                        case "roundtrip" -> ThreeWayMerge.Party.SELF;
                        case "operator" -> ThreeWayMerge.Party.OPERATOR;
                        default -> ThreeWayMerge.Party.OTHER;
                    },
                    new RejectedFields(Set.of(), Set.of("retired")).and(Tables.strings(row.path("refused")))));

            assertThat(result.needsPatch()).as("needs a patch").isEqualTo(row.has("patch"));
            assertThat(
                            row.has("patch")
                                    ? result.wanted().path("spec")
                                    : result.body().path("spec"))
                    .isEqualTo(row.path(row.has("patch") ? "patch" : row.has("body") ? "body" : "git"));
            if (row.has("ownersAfter")) {
                ObjectNode owners = Json.object();
                result.wanted()
                        .at("/metadata/managedFields")
                        .valueStream()
                        .filter(entry -> !entry.path("fieldsV1").isEmpty())
                        .forEach(entry -> owners.set(
                                Json.text(entry, "manager") + "@" + Json.text(entry, "apiVersion"),
                                entry.at("/fieldsV1/f:spec")));
                assertThat(owners).isEqualTo(row.path("ownersAfter"));
            }
            assertThat(live).isEqualTo(untouched);
        });
    }

    @TestFactory
    Stream<DynamicTest> aRefusalGivesThePatchThatRemovesItsCause() {
        return Tables.of(
                "removal-patch.yaml",
                row -> assertThat(RemovalPatch.of(Json.text(row, "refusal"), object(row, row.path("spec"))))
                        .isEqualTo(Optional.of(Json.text(row, "patch"))
                                .filter(patch -> !patch.isEmpty())
                                .map("{target: {kind: Deployment, name: \"web\"}, patch: '%s'}"::formatted)));
    }

    private static List<FieldPath> paths(JsonNode list) {
        return Tables.strings(list).stream().map(FieldPath::parse).toList();
    }

    private static ObjectNode object(JsonNode row, JsonNode spec) {
        ObjectNode object = Json.object()
                .put("apiVersion", "v1")
                .put("kind", row.path("kind").asString("Deployment"));
        object.putObject("metadata").put("name", "web");
        return object.set("spec", spec.deepCopy());
    }
}

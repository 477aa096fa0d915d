package dev.roundtrip.controller.plan.ownership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.Tables;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class ManagedFieldsPatchTest {
    @TestFactory
    Stream<DynamicTest> eachRowsManagedFieldsAreRewrittenOnce() {
        return Tables.of("handover.yaml", row -> {
            ObjectNode live = deployment(row.path("live"));
            ArrayNode entries =
                    live.withObjectProperty("metadata").put("uid", "1").putArray("managedFields");
            row.path("before")
                    .forEachEntry((entry, fields) -> entries.addObject()
                            .put("manager", entry.substring(0, entry.indexOf(' ')))
                            .put("operation", entry.substring(entry.indexOf(' ') + 1))
                            .putObject("fieldsV1")
                            .set("f:spec", fields));

            JsonNode rewritten = handover(row, live).orElse(entries);

            ObjectNode after = Json.object();
            rewritten.forEach(entry -> after.set(
                    Json.text(entry, "manager") + " " + Json.text(entry, "operation"), entry.at("/fieldsV1/f:spec")));
            assertThat(after).isEqualTo(row.path(row.has("after") ? "after" : "before"));
            live.withObjectProperty("metadata").set("managedFields", rewritten);
            assertThat(handover(row, live)).isEmpty();
        });
    }

    private static Optional<JsonNode> handover(JsonNode row, ObjectNode live) {
        Manifest git = Manifest.of(deployment(row.path("git")));
        List<KeptField> kept = Tables.strings(row.path("kept")).stream()
                .map(path -> new KeptField(
                        FieldPath.parse(path), "op", KeptField.Reason.OPERATOR, Json.ABSENT, false, row.has("applies")))
                .toList();
        ObjectState state =
                new ObjectState("1", git, Manifest.of(ObjectContent.of(live)), kept, List.of(), !row.has("adopting"));
        return ManagedFieldsPatch.before(state, live, new FieldManagers(List.of()))
                .map(patch -> patch.path(patch.size() - 1).path("value"));
    }

    private static ObjectNode deployment(JsonNode spec) {
        ObjectNode object = Json.object().put("apiVersion", "apps/v1").put("kind", "Deployment");
        object.putObject("metadata").put("name", "web");
        return object.set("spec", spec);
    }
}

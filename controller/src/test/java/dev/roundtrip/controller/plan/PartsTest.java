package dev.roundtrip.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.JsonValues;
import dev.roundtrip.controller.plan.diff.ListMerge;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.order.Normaliser;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The small functions that the planner is made of, each against its table. */
class PartsTest {
    @TestFactory
    Stream<DynamicTest> differ() {
        return Tables.of("differ.yaml", row -> {
            List<JsonChange> changes = Differ.diff(row.path("before"), row.path("after"), row.path("declared"));

            assertThat(changes)
                    .map(change -> (change.reorder()
                                    ? "order "
                                    : change.isAddition() ? "add " : change.isRemoval() ? "remove " : "change ")
                            + change.path())
                    .isEqualTo(Tables.strings(row.path("changes")));
            ObjectNode redone = (ObjectNode) row.path("before").deepCopy();
            changes.forEach(change -> change.redo(redone));
            assertThat(redone).isEqualTo(row.path("after"));
        });
    }

    @TestFactory
    Stream<DynamicTest> values() {
        return Tables.of("values.yaml", row -> {
            JsonNode git = row.path("git");
            JsonNode live = row.path("live");
            String verdict = JsonValues.equivalent(FieldPath.ROOT, git, live)
                    ? "equivalent"
                    : JsonValues.satisfies(FieldPath.ROOT, git, live) ? "satisfied" : "different";
            assertThat(verdict).isEqualTo(Json.text(row, "is"));
        });
    }

    @TestFactory
    Stream<DynamicTest> listMerge() {
        return Tables.of(
                "list-merge.yaml",
                row -> assertThat(ListMerge.merge(row.path("base"), row.path("theirs"), row.path("git"))
                                .orElse(Json.ABSENT))
                        .isEqualTo(row.path("merged")));
    }

    @TestFactory
    Stream<DynamicTest> normaliser() {
        return Tables.of("normaliser.yaml", row -> {
            Normaliser.Result result = Normaliser.normalise(
                    Manifest.of((ObjectNode) row.path("in")),
                    row.path("namespace").asString("shop"));

            assertThat(result.fault()).isEqualTo(Json.text(row, "fault"));
            assertThat(result.notices()).isEqualTo(Tables.strings(row.path("notices")));
            if (result.fault().isEmpty()) {
                assertThat(result.manifest().tree()).isEqualTo(row.path("out"));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> pruneGuard() {
        return Tables.of(
                "prune-guard.yaml",
                row -> assertThat(Stream.of(PruneGuard.Occasion.values())
                                .filter(occasion ->
                                        PruneGuard.objection(row, occasion).isPresent())
                                .map(Enum::name))
                        .isEqualTo(Tables.strings(row.path("survives"))));
    }

    @Test
    void whatWasDeployedAsLocalConfigIsNotPruned() {
        for (boolean marked : List.of(true, false)) {
            Manifest declared = Manifest.of((ObjectNode) Json.parse("""
      {"apiVersion": "v1", "kind": "ConfigMap",
       "metadata": {"name": "setters", "annotations": {"config.kubernetes.io/local-config": "%s"}}}""".formatted(marked)));
            ObjectState state = new ObjectState("1", declared, declared, List.of(), List.of(), true);

            assertThat(PruneGuard.declaredObjection(state, PruneGuard.Occasion.DROPPED)
                            .isPresent())
                    .isEqualTo(marked);
            assertThat(PruneGuard.declaredObjection(state, PruneGuard.Occasion.TEARDOWN))
                    .isEmpty();
        }
    }

    @Test
    void anObjectIsOursByItsUidOrElseByMarkAndManager() {
        String marked = """
                {"metadata": {"uid": "1", "annotations": {"roundtrip.dev/sync": "ns/shop"},
                              "managedFields": [{"manager": "%s"}]}}""";
        JsonNode applied = Json.parse(marked.formatted("roundtrip"));

        assertThat(PruneGuard.isOurs(applied, "1", "ns/shop")).isTrue();
        assertThat(PruneGuard.isOurs(applied, "2", "ns/shop")).isFalse();
        assertThat(PruneGuard.isOurs(applied, "", "ns/shop")).isTrue();
        assertThat(PruneGuard.isOurs(applied, "", "ns/other")).isFalse();
        assertThat(PruneGuard.isOurs(Json.parse(marked.formatted("velero")), "", "ns/shop"))
                .isFalse();
    }

    @TestFactory
    Stream<DynamicTest> managers() {
        FieldManagers managers = new FieldManagers(List.of("console-*"));
        return Tables.of(
                "managers.yaml",
                row -> assertThat(Tables.strings(row.path("names"))).allSatisfy(name -> {
                    assertThat(managers.roleOf(name)).hasToString(Json.text(row, "role"));
                    assertThat(managers.appliesManifests(new FieldOwner(name, row.has("applies"))))
                            .isEqualTo(row.has("declarer"));
                }));
    }

    @Test
    void anHpaThatKedaMadeMayScaleToZero() {
        String hpa = """
                {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
                 "metadata": {"name": "web", "ownerReferences": [{"kind": "%s"}]}, "status": {"desiredReplicas": 2}}""";

        assertThat(Autoscaler.of(Json.parse(hpa.formatted("ScaledObject"))))
                .isEqualTo(new Autoscaler("HorizontalPodAutoscaler/web", 2, true));
        assertThat(Autoscaler.of(Json.parse(hpa.formatted("Shop"))).scalesToZero())
                .isFalse();
    }
}

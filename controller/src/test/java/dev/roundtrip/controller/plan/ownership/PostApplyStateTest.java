package dev.roundtrip.controller.plan.ownership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.KnownHolds;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What others did around an apply of Roundtrip's, when its answer says too little or is lost. */
class PostApplyStateTest {
    private static final PlanContext CONTEXT =
            new PlanContext(new FieldManagers(List.of()), List.of(), null, false, Instant.EPOCH, KnownHolds.NONE);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRemovalJustBeforeAnApplyThatChangesNothingIsUndone(boolean wasKept) {
        FieldPath path = FieldPath.of("data", "a");
        Manifest git = Manifest.of(configMap("\"a\": \"git\", \"b\": \"git\""));
        Manifest seen = wasKept ? Manifest.of(configMap("\"a\": \"tuned\", \"b\": \"git\"")) : git;
        List<KeptField> kept = wasKept
                ? List.of(new KeptField(path, "tuner", KeptField.Reason.OPERATOR, Json.string("git")))
                : List.of();

        ObserveResult.Resolved settled = ObjectPlanner.afterApply(
                new ObjectState("1", git, seen, kept, List.of(), true), git, configMap("\"b\": \"git\""), CONTEXT);

        assertThat(settled.state().kept()).isEmpty();
        assertThat(path.get(settled.state().expected())).isEqualTo(Json.string("git"));
        assertThat(settled.findings()).extracting(AttributedChange::author).containsExactly(FieldManagers.UNKNOWN);
    }

    @ParameterizedTest
    @CsvSource({"2030-01-01T00:00:05Z, true", "2030-01-01T00:00:00Z, false", "2030-06-01T00:00:00Z, false"})
    void afterAKillWhatAPersonAddedIsUndoneOnlyIfRoundtripCreatedTheObject(String created, boolean undone) {
        ObjectNode live = configMap("\"a\": \"git\", \"b\": \"hand\"");
        ArrayNode entries = live.withObjectProperty("metadata")
                .put("creationTimestamp", created)
                .putArray("managedFields");
        Map.of("roundtrip", "f:a", "k9s", "f:b")
                .forEach((manager, field) -> entries.addObject()
                        .put("manager", manager)
                        .put("time", "2030-01-01T00:00:05Z")
                        .putObject("fieldsV1")
                        .putObject("f:data")
                        .putObject(field));

        ObjectState state = ObjectPlanner.adoptAfterCrash(Manifest.of(configMap("\"a\": \"git\"")), live, CONTEXT);

        assertThat(state.expected().path("data").has("b")).isEqualTo(!undone);
    }

    private static ObjectNode configMap(String data) {
        return (ObjectNode) Json.parse(
                "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}, \"data\": {%s}}"
                        .formatted(data));
    }
}

package dev.roundtrip.controller.plan.ownership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** An operator rewrites an atomic list after an apply whose response was lost. Each letter is an item. */
class LostApplyRecoveryTest {
    @ParameterizedTest
    @CsvSource({"abc, xabc", "abc, abxc", "abc, abcx", "abc, axybzc", "abc, ac", "abc, cba", "abc, cxa"})
    void onlyTheOperatorsValueIsKeptWhereverGitPutItsItems(String before, String after) {
        assertThat(recover(deployed(before), after, after).kept())
                .map(kept -> kept.path().toString())
                .containsExactly(".spec.routes[name=\"a\"].weight");
    }

    @ParameterizedTest
    @CsvSource({"abc, abxc, abcx", "abc, cba, bac"})
    void anOrderThatIsNotGitsIsTheOperators(String before, String after, String live) {
        ObjectState state = recover(deployed(before), after, live);

        assertThat(state.expected().path("spec"))
                .isEqualTo(routes(live, "tuned").path("spec"));
        assertThat(state.kept()).map(kept -> kept.path().toString()).contains(".spec.routes");
    }

    @Test
    void anOperatorsItemBesideGitsNewOneIsNoReorder() {
        Timeline timeline = deployed("abc");
        timeline.write("tuner", routes("aobc", "git"));

        assertThat(recover(timeline, "axbc", "aoxbc").kept())
                .map(kept -> kept.path().toString())
                .containsExactlyInAnyOrder(".spec.routes[name=\"o\"]", ".spec.routes[name=\"a\"].weight");
    }

    private static Timeline deployed(String names) {
        Timeline timeline = new Timeline("example.test/v1", "Router");
        timeline.deploy(routes(names, "git"));
        return timeline;
    }

    private static ObjectState recover(Timeline timeline, String after, String live) {
        ObjectState saved = timeline.state();
        timeline.deploy(routes(after, "git"));
        timeline.write("tuner", routes(live, "tuned"));

        return LostApplyRecovery.of(
                        saved,
                        timeline.manifest(routes(after, "git")),
                        timeline.live(),
                        Json.ABSENT,
                        timeline.context())
                .settled()
                .state();
    }

    private static ObjectNode routes(String names, String weightOfA) {
        ObjectNode body = Json.object();
        ArrayNode routes = body.putObject("spec").putArray("routes");
        names.chars()
                .mapToObj(Character::toString)
                .forEach(name ->
                        routes.addObject().put("name", name).put("weight", name.equals("a") ? weightOfA : "git"));
        return body;
    }
}

package dev.roundtrip.controller.plan.ownership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Random lives of one object, whose fields lie in maps and inside atomic lists, with and without names. */
class ObjectPlannerPropertiesTest {
    private static final String SEED = """
            {"spec": {"a": 0, "m": {"b": 0},
                      "named": [{"name": "p", "w": 0}, {"name": "q", "w": 0}],
                      "bare": [{"to": "p", "w": 0}, {"to": "q", "w": 0}]}}""";
    private static final List<FieldPath> FIELDS = Stream.of(
                    ".spec.a",
                    ".spec.m.b",
                    ".spec.added",
                    ".spec[\"a.b/c~0 & <d> -> \\\"\\u2028\"]",
                    ".spec.named[name=\"p\"].w",
                    ".spec.named[name=\"q\"].w",
                    ".spec.named[name=\"q\"].added",
                    ".spec.bare[to=\"p\"].w",
                    ".spec.bare[to=\"q\"].w")
            .map(FieldPath::parse)
            .toList();

    enum Actor {
        GIT,
        OPERATOR,
        PERSON,
        SHUFFLING_GIT,
        DELETER
    }

    /** None is blank, since Git's blank value only holds a place open. */
    private static final List<JsonNode> VALUES = Stream.of(
                    "0",
                    "1",
                    "1.5e300",
                    "\"a&b <c>\"",
                    "\"\\b\\u007f\\u0085\\u2028\"",
                    "\"\\ud83d\\ude00 \\u65e5\"",
                    "\"" + "long line ".repeat(300) + "\"")
            .map(Json::parse)
            .toList();

    /** Enough for the list to be searched through its index. */
    private static final int PADDING = 24;

    record Event(Actor actor, FieldPath field, int choice) {
        JsonNode value() {
            return VALUES.get(choice);
        }
    }

    @Provide
    Arbitrary<List<Event>> lives() {
        return Combinators.combine(
                        Arbitraries.of(Actor.class),
                        Arbitraries.of(FIELDS),
                        Arbitraries.integers().between(0, VALUES.size() - 1))
                .as(Event::new)
                .list()
                .ofMaxSize(20);
    }

    @Property(seed = "1", tries = 80)
    void aPlanAppliedAndPlannedAgainIsEmpty(@ForAll("lives") List<Event> events) {
        Life life = new Life();
        events.forEach(life::take);
        Timeline timeline = life.timeline;
        ObjectState settled = timeline.state();
        JsonNode live = timeline.body();

        assertThat(settled.drift()).isEmpty();
        assertThat(ObjectPlanner.observe(settled, timeline.live(), timeline.context()))
                .isEqualTo(new ObserveResult.Resolved(settled, List.of()));
        timeline.review();
        timeline.deploy(life.git);
        assertThat(timeline.body()).isEqualTo(live);
        assertThat(timeline.state()).isEqualTo(settled);
    }

    @Property(seed = "2", tries = 200)
    void noKeptValueIsOverwrittenAndEveryOtherFieldIsGits(
            @ForAll("lives") List<Event> events, @ForAll boolean patching) {
        Life life = new Life();
        life.timeline.patching = patching;
        Map<FieldPath, JsonNode> kept = new HashMap<>();
        for (Event event : events) {
            FieldPath field = event.field();
            if (event.actor() == Actor.OPERATOR) {
                kept.put(field, event.value());
            } else if (event.actor() == Actor.GIT && field.get(life.git).isMissingNode()) {
                kept.remove(field);
            }

            life.take(event);

            kept.entrySet().removeIf(each -> Json.same(each.getKey().get(life.git), each.getValue()));
            for (FieldPath each : FIELDS) {
                assertThat(each.get(life.timeline.body()))
                        .as("%s after %s", each, event)
                        .isEqualTo(kept.getOrDefault(each, each.get(life.git)));
            }
        }
    }

    @Property(seed = "3", tries = 80)
    void theOrderOfEventsOnDifferentFieldsDoesNotMatter(@ForAll("lives") List<Event> events, @ForAll long shuffle) {
        List<FieldPath> order = new ArrayList<>(FIELDS);
        Collections.shuffle(order, new Random(shuffle));
        Life mixed = new Life();
        Life sorted = new Life();

        events.forEach(mixed::take);
        order.forEach(field ->
                events.stream().filter(event -> event.field().equals(field)).forEach(sorted::take));

        assertThat(sorted.timeline.body()).isEqualTo(mixed.timeline.body());
        assertThat(sorted.timeline.kept()).isEqualTo(mixed.timeline.kept());
    }

    private static final class Life {
        final Timeline timeline = new Timeline("example.test/v1", "Thing");
        final ObjectNode git = (ObjectNode) Json.parse(SEED);

        Life() {
            for (int i = 0; i < PADDING; i++) {
                git.withArray("/spec/named")
                        .insertObject(1)
                        .put("name", "<" + i + ">")
                        .put("w", 0);
            }
            timeline.deploy(git);
        }

        void take(Event event) {
            JsonNode value = event.value();
            switch (event.actor()) {
                case GIT -> {
                    event.field().set(git, value);
                    timeline.deploy(git);
                }
                case SHUFFLING_GIT -> {
                    for (String name : List.of("named", "bare")) {
                        ArrayNode list = (ArrayNode) git.path("spec").path(name);
                        list.add(list.remove(0));
                    }
                    timeline.deploy(git);
                }
                case OPERATOR, PERSON -> {
                    ObjectNode edited = timeline.body();
                    event.field().set(edited, value);
                    timeline.write(event.actor() == Actor.PERSON ? "kubectl" : "op", edited);
                }
                case DELETER -> timeline.recreate();
            }
            timeline.heal();
        }
    }
}

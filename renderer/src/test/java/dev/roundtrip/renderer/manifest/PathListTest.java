package dev.roundtrip.renderer.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The indexes must answer exactly as a scan would, whatever is done to the lists in between. */
class PathListTest {
    private static final List<String> FIELDS = List.of("name", "port", "protocol");

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void aLongListFindsItsItemsAsAScanWouldThroughAnyEdits(int seed) {
        Random random = new Random(seed);
        ObjectNode tree = tree(random, 40);
        ArrayNode list = (ArrayNode) tree.path("items");
        for (int i = 0; i < 400; i++) {
            FieldPath item = FieldPath.of("items").child(name(random));
            int position = random.nextInt(list.size() + 1);
            switch (random.nextInt(9)) {
                case 0 -> list.insert(position, item(random));
                case 1 -> list.remove(position);
                case 2 -> item.set(tree, item(random));
                case 3 -> item.remove(tree);
                case 4 -> item.field(any(FIELDS, random)).set(tree, value(random));
                case 5 -> item.field(any(FIELDS, random)).remove(tree);
                case 6 -> item.field("name").field("deep").set(tree, value(random));
                case 7 -> list.addObject().setAll(item(random));
                default -> list.removeIf(_ -> random.nextInt(100) == 0);
            }
            JsonNode scanned = JsonNodeFactory.instance.arrayNode().addAll(list);
            for (int k = 0; k < 5; k++) {
                Step.Item name = name(random);
                assertThat(name.indexIn(list)).as("%s in %s", name, list).isEqualTo(name.indexIn(scanned));
                assertThat(name.positionsIn(list)).isEqualTo(name.positionsIn(scanned));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void pathsAboveAndBelowAreFoundUnderEachOfAnItemsNames(int seed) {
        Random random = new Random(seed);
        int inexact = seed % 3 * 9;
        JsonNode[] objects = {tree(random, 3 * seed), tree(random, 20)};
        List<FieldPath> plain = new ArrayList<>();
        PathList<FieldPath> indexed = PathList.of(List.of());
        for (int i = 0; i < 300; i++) {
            FieldPath path = path(random, inexact);
            if (random.nextInt(4) == 0 && !plain.isEmpty()) {
                FieldPath going = any(plain, random);
                plain.remove(going);
                indexed.remove(going);
            } else if (!plain.contains(path) && random.nextBoolean()) {
                plain.add(path);
                indexed.add(path);
            } else if (!plain.contains(path)) {
                plain.addFirst(path);
                indexed.addFirst(path);
            }
            FieldPath asked = path(random, inexact + 2);
            assertThat(indexed.covering(asked, objects))
                    .isEqualTo(plain.stream()
                            .filter(each -> each.covers(asked, objects))
                            .toList());
            assertThat(indexed.within(asked, objects))
                    .isEqualTo(plain.stream()
                            .filter(each -> asked.covers(each, objects))
                            .toList());
        }
        assertThat(indexed).isEqualTo(plain);
        assertThat(plain.stream().sorted())
                .isEqualTo(plain.stream()
                        .sorted(Comparator.comparing(FieldPath::toString))
                        .toList());
    }

    private static FieldPath path(Random random, int inexact) {
        List<Step> steps = List.of(
                new Step.Field("items"),
                step(random, inexact),
                new Step.Field("items"),
                step(random, inexact),
                new Step.Field("port"));
        return new FieldPath(steps.subList(0, random.nextInt(steps.size() + 1)));
    }

    /** @param inexact how many of 20 steps are positions or wildcards */
    private static Step step(Random random, int inexact) {
        if (random.nextInt(20) >= inexact) {
            return name(random);
        }
        return random.nextInt(5) == 0 ? new Step.AnyItem() : new Step.Index(random.nextInt(3));
    }

    private static ObjectNode tree(Random random, int length) {
        ObjectNode tree = Json.object();
        ArrayNode items = tree.putArray("items");
        for (int i = 0; i < length; i++) {
            ObjectNode item = item(random);
            item.putArray("items").add(item(random)).add(item(random));
            items.add(item);
        }
        return tree;
    }

    private static ObjectNode item(Random random) {
        ObjectNode item = Json.object();
        FIELDS.stream().filter(_ -> random.nextInt(4) > 0).forEach(field -> item.set(field, value(random)));
        return item;
    }

    private static Step.Item name(Random random) {
        Map<String, JsonNode> fields = new HashMap<>();
        do {
            fields.put(any(FIELDS, random), value(random));
        } while (random.nextBoolean());
        return new Step.Item(fields);
    }

    private static JsonNode value(Random random) {
        return Json.parse(any(List.of("1", "1.0", "2", "\"1\"", "\"a\"", "{\"deep\": 1}", "{\"deep\": 2}"), random));
    }

    private static <T> T any(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}

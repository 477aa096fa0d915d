package dev.roundtrip.renderer.compare;

import dev.roundtrip.renderer.model.RenderedObject;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Matches the elements of two lists. Each result has an element's position in the other list, or -1. */
public final class Pairing {
    private Pairing() {}

    /** Pairs objects by key. Those that are left are paired by kind, origin and order. */
    public static int[] ofObjects(List<RenderedObject> mine, List<RenderedObject> theirs) {
        return pair(
                mine,
                theirs,
                List.of(
                        object -> List.of(
                                object.manifest().key(), object.manifest().hookEvents()),
                        object -> List.of(object.manifest().key().kind(), object.origin())));
    }

    static int[] ofItems(JsonNode mine, JsonNode theirs) {
        return pair(
                mine.valueStream().toList(),
                theirs.isArray() ? theirs.valueStream().toList() : List.of(),
                List.of(item -> item, item -> item.path("name"), JsonNode::getNodeType));
    }

    /** Pairs the elements that agree in the first trait, then pairs the rest by the next trait, and so on. */
    private static <T> int[] pair(List<T> mine, List<T> theirs, List<Function<T, Object>> traits) {
        int[] partners = new int[mine.size()];
        Arrays.fill(partners, -1);
        boolean[] taken = new boolean[theirs.size()];
        for (Function<T, Object> trait : traits) {
            Map<Object, Deque<Integer>> free = new HashMap<>();
            for (int i = 0; i < taken.length; i++) {
                if (!taken[i]) {
                    free.computeIfAbsent(trait.apply(theirs.get(i)), _ -> new ArrayDeque<>())
                            .add(i);
                }
            }
            for (int i = 0; i < partners.length; i++) {
                Deque<Integer> alike = partners[i] < 0 ? free.get(trait.apply(mine.get(i))) : null;
                if (alike != null && !alike.isEmpty()) {
                    partners[i] = alike.remove();
                    taken[partners[i]] = true;
                }
            }
        }
        return partners;
    }
}

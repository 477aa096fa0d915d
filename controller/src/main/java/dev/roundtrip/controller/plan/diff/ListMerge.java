package dev.roundtrip.controller.plan.diff;

import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A three-way merge for a list whose items can be identified only by their whole value. */
public final class ListMerge {
    /** Marks the position before the first item. No item prints as the empty string. */
    private static final String START = "";

    private ListMerge() {}

    /** Empty if the result is ambiguous: duplicate items, a new order, or an item that both sides changed. */
    public static Optional<JsonNode> merge(JsonNode base, JsonNode theirs, JsonNode git) {
        if (!Stream.of(base, theirs, git).allMatch(ListMerge::isSet)) {
            return Optional.empty();
        }
        SequencedSet<String> was = items(base);
        SequencedSet<String> live = items(theirs);
        Set<String> declared = items(git);
        List<String> shared = was.stream().filter(live::contains).toList();
        Set<String> removed = was.stream().filter(item -> !live.contains(item)).collect(Collectors.toSet());
        if (!shared.equals(live.stream().filter(was::contains).toList()) || !declared.containsAll(removed)) {
            return Optional.empty();
        }
        boolean appended = was.isEmpty() || live.contains(was.getLast());
        boolean inTail = appended && shared.isEmpty();
        List<String> tail = new ArrayList<>();
        // Each added item goes after its predecessor in the live list.
        Map<String, String> followers = new HashMap<>();
        String previous = START;
        for (String item : live) {
            if (was.contains(item)) {
                inTail = appended && item.equals(shared.getLast());
            } else if (!declared.contains(item) && inTail) {
                tail.add(item);
            } else if (!declared.contains(item)) {
                if (was.contains(previous) && !declared.contains(previous)) {
                    return Optional.empty();
                }
                followers.put(previous, item);
            }
            previous = item;
        }
        Stream<String> merged = Stream.concat(Stream.of(START), declared.stream())
                .flatMap(item -> Stream.iterate(item, Objects::nonNull, followers::get))
                .filter(item -> !item.equals(START) && !removed.contains(item));
        return Optional.of(Json.array()
                .addAll(Stream.concat(merged, tail.stream()).map(Json::parse).toList()));
    }

    private static boolean isSet(JsonNode list) {
        return list.isArray() && items(list).size() == list.size();
    }

    private static SequencedSet<String> items(JsonNode list) {
        return list.valueStream().map(Json::print).collect(Collectors.toCollection(LinkedHashSet::new));
    }
}

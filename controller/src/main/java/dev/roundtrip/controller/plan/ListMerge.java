package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Merges, three ways, a list whose items have nothing to be told apart by but their whole value. */
final class ListMerge {
    private ListMerge() {}

    /** Empty if in doubt: repeated items, a new order, or an item that both sides changed. */
    static Optional<JsonNode> merge(JsonNode base, JsonNode theirs, JsonNode git) {
        if (!Stream.of(base, theirs, git).allMatch(ListMerge::isSet)) {
            return Optional.empty();
        }
        List<String> was = items(base);
        List<String> live = items(theirs);
        List<String> merged = new ArrayList<>(items(git));
        List<String> shared = was.stream().filter(live::contains).toList();
        List<String> removed = was.stream().filter(item -> !live.contains(item)).toList();
        if (!shared.equals(live.stream().filter(was::contains).toList()) || !merged.containsAll(removed)) {
            return Optional.empty();
        }
        int tail = live.size();
        while (tail > 0 && !was.contains(live.get(tail - 1))) {
            tail--;
        }
        boolean appended = was.isEmpty() || live.contains(was.getLast());
        for (int i = 0; i < live.size(); i++) {
            String item = live.get(i);
            if (was.contains(item) || merged.contains(item)) {
                continue;
            }
            int position = i >= tail && appended ? merged.size() : i == 0 ? 0 : merged.indexOf(live.get(i - 1)) + 1;
            if (i > 0 && position == 0 && !(i >= tail && appended)) {
                return Optional.empty();
            }
            merged.add(position, item);
        }
        merged.removeAll(removed);
        return Optional.of(Json.array().addAll(merged.stream().map(Json::parse).toList()));
    }

    private static boolean isSet(JsonNode list) {
        return list.isArray() && Set.copyOf(items(list)).size() == list.size();
    }

    private static List<String> items(JsonNode list) {
        return list.valueStream().map(Json::print).toList();
    }
}

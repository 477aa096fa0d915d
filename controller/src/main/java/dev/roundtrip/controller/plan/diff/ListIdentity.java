package dev.roundtrip.controller.plan.diff;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The fields that identify an item across two versions of a list. Positions are never used for that. */
public record ListIdentity(List<String> fields) {
    private static final ListIdentity NAME = new ListIdentity(List.of("name"));

    /** Fields that conventionally identify an item, best first. */
    private static final List<String> USUAL = List.of(
            "name",
            "key",
            "id",
            "uid",
            "mountPath",
            "devicePath",
            "containerPort",
            "port",
            "host",
            "ip",
            "path",
            "type");

    /** Limits the fields that are tried in pairs, because the number of pairs grows quadratically. */
    private static final int MOST_PAIRED = 24;

    /** Empty if the items cannot be identified, so that the list counts as one value. */
    static Optional<ListIdentity> of(JsonNode before, JsonNode after, JsonNode declared) {
        if (NAME.isUniqueIn(before) && NAME.isUniqueIn(after)) {
            return Optional.of(NAME);
        }
        JsonNode sample = before.isEmpty() ? after.path(0) : before.path(0);
        List<String> names = sample.propertyNames().stream()
                .filter(name -> !sample.path(name).isArray())
                .sorted(Comparator.<String>comparingInt(name -> rank(name, sample))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
        Stream<ListIdentity> singles = names.stream().map(name -> new ListIdentity(List.of(name)));
        List<String> paired = names.subList(0, Math.min(names.size(), MOST_PAIRED));
        Stream<ListIdentity> pairs = IntStream.range(0, paired.size())
                .boxed()
                .flatMap(i ->
                        paired.stream().skip(i + 1L).map(other -> new ListIdentity(List.of(paired.get(i), other))));
        return best(singles, before, after, declared).or(() -> best(pairs, before, after, declared));
    }

    private static int rank(String name, JsonNode sample) {
        if (USUAL.contains(name)) {
            return USUAL.indexOf(name);
        }
        return USUAL.size()
                + (sample.path(name).isString() ? 0 : sample.path(name).isObject() ? 1 : 2);
    }

    private static Optional<ListIdentity> best(
            Stream<ListIdentity> candidates, JsonNode before, JsonNode after, JsonNode declared) {
        boolean oneSided = before.isEmpty() || after.isEmpty();
        ListIdentity best = null;
        long most = 0;
        for (ListIdentity each : candidates.toList()) {
            if (most == Math.max(1, Math.min(before.size(), after.size()))) {
                break;
            }
            if (each.isUniqueIn(before) && each.isUniqueIn(after) && each.isUniqueIn(declared)) {
                long matches = !oneSided ? each.matches(before, after) : USUAL.contains(each.fields.getFirst()) ? 1 : 0;
                best = matches > most ? each : best;
                most = Math.max(most, matches);
            }
        }
        return Optional.ofNullable(best);
    }

    /** A number such as a weight counts only in the same position: elsewhere it was more likely swapped than moved. */
    private long matches(JsonNode before, JsonNode after) {
        List<Step.Item> was = List.copyOf(index(before).keySet());
        List<Step.Item> is = List.copyOf(index(after).keySet());
        boolean measure = fields.stream()
                .anyMatch(field ->
                        !USUAL.contains(field) && before.path(0).path(field).isNumber());
        Set<Step.Item> present = new HashSet<>(is);
        return IntStream.range(0, was.size())
                .filter(i -> measure ? i < is.size() && is.get(i).equals(was.get(i)) : present.contains(was.get(i)))
                .count();
    }

    private boolean isUniqueIn(JsonNode list) {
        return !list.isArray()
                || (list.valueStream().allMatch(item -> fields.stream().allMatch(item::hasNonNull))
                        && index(list).size() == list.size());
    }

    Step.Item nameOf(JsonNode item) {
        return new Step.Item(fields.stream().collect(Collectors.toMap(field -> field, item::path)));
    }

    /** The items by key, in the list's order. */
    public Map<Step.Item, JsonNode> index(JsonNode list) {
        Map<Step.Item, JsonNode> items = new LinkedHashMap<>();
        list.forEach(item -> items.put(nameOf(item), item));
        return items;
    }

    /** Whether the items that both lists have are in a different order. */
    boolean isReordered(JsonNode before, JsonNode after) {
        Set<Step.Item> was = index(before).keySet();
        Set<Step.Item> is = index(after).keySet();
        List<Step.Item> oldOrder = was.stream().filter(is::contains).toList();
        return !oldOrder.equals(is.stream().filter(was::contains).toList());
    }

    public static boolean reordered(JsonNode before, JsonNode after) {
        return before.isArray()
                && after.isArray()
                && of(before, after, Json.ABSENT)
                        .filter(identity -> identity.isReordered(before, after))
                        .isPresent();
    }
}

package dev.roundtrip.writeback.read;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Follows the numbers in an object, such as its replicas, through its recorded versions. */
public final class NumberHistory {
    /** A value is null while the object or the field does not exist. */
    public record Point(
            StateLog.Entry commit,
            @Nullable Double live,
            @Nullable Double declared) {}

    /** @param points oldest first, one for each commit that changed either value */
    public record Series(String path, List<Point> points) {}

    record Version(StateLog.Entry commit, Map<FieldPath, Double> live, Map<FieldPath, Double> declared) {
        static Version of(StateLog.Entry commit, byte[] live, byte[] declared) {
            return new Version(commit, numbersIn(live), numbersIn(declared));
        }
    }

    private static final FieldPath REPLICAS = FieldPath.of("spec", "replicas");

    private NumberHistory() {}

    /** Returns the replicas, and every other number that changed, most changes first. Versions are oldest first. */
    static List<Series> of(List<Version> versions) {
        Map<FieldPath, Set<Double>> values = new TreeMap<>();
        for (Version version : versions) {
            version.live()
                    .forEach((path, value) ->
                            values.computeIfAbsent(path, _ -> new HashSet<>()).add(value));
        }
        return values.entrySet().stream()
                .filter(each -> each.getValue().size() > 1 || each.getKey().equals(REPLICAS))
                .map(each -> follow(each.getKey(), versions))
                .sorted(Comparator.comparingInt(series -> -series.points().size()))
                .toList();
    }

    private static Series follow(FieldPath path, List<Version> versions) {
        List<Point> points = new ArrayList<>();
        for (Version version : versions) {
            Double live = version.live().get(path);
            Double declared = version.declared().get(path);
            Point last = points.isEmpty() ? new Point(version.commit(), null, null) : points.getLast();
            if (!Objects.equals(live, last.live()) || !Objects.equals(declared, last.declared())) {
                points.add(new Point(version.commit(), live, declared));
            }
        }
        return new Series(path.toString(), List.copyOf(points));
    }

    private static Map<FieldPath, Double> numbersIn(byte[] yaml) {
        Map<FieldPath, Double> numbers = new HashMap<>();
        try {
            collect(FieldPath.ROOT, YamlReader.read("the record", yaml), numbers);
        } catch (YamlException _) {
            // Anyone may commit to the branch, so a file that does not parse is shown as a gap.
        }
        return numbers;
    }

    private static void collect(FieldPath path, JsonNode node, Map<FieldPath, Double> numbers) {
        if (node.isNumber()) {
            numbers.put(path, node.numberValue().doubleValue());
        }
        node.forEachEntry((name, child) -> collect(path.field(name), child, numbers));
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            JsonNode name = node.path(i).path("name");
            Step step = name.isString() ? new Step.Item(Map.of("name", name)) : new Step.Index(i);
            collect(path.child(step), node.path(i), numbers);
        }
    }
}

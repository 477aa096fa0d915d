package dev.roundtrip.controller.plan.write;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.JsonKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Suggests an entry of {@code spec.kustomize.patches} that removes a rejected field from a third-party chart. */
public final class RemovalPatch {
    private static final String UNKNOWN = ": field not declared in schema";
    private static final String REPEATED = ": duplicate entries for key ";

    private RemovalPatch() {}

    /**
     * @param refusal the API server's message, with a line for each unknown field or duplicate list item
     * @return one line of YAML, or empty if none of the paths can be found in {@code manifest}
     */
    public static Optional<String> of(String refusal, JsonNode manifest) {
        List<FieldPath> places = refusal.lines()
                .map(String::strip)
                .flatMap(line -> placesIn(line, manifest))
                .distinct()
                // From the last item to the first, so that no removal shifts the index of the next.
                .sorted(Comparator.comparing(RemovalPatch::positions, Arrays::compare)
                        .reversed())
                .toList();
        if (places.isEmpty()) {
            return Optional.empty();
        }
        // Kustomize reads a patch that starts with a bracket as JSON, not as YAML.
        String operations = places.stream()
                .flatMap(place -> operations(place, manifest))
                .collect(Collectors.joining(", ", "[", "]"));
        return Optional.of("{target: {kind: %s, name: %s}, patch: '%s'}"
                .formatted(
                        Json.text(manifest, "kind"),
                        Json.print(manifest.path("metadata").path("name")),
                        operations.replace("'", "''")));
    }

    /** A port's number is tested first, because a later version of the chart may have another port at that index. */
    private static Stream<String> operations(FieldPath place, JsonNode manifest) {
        Stream<String> tests = Stream.of("containerPort", "port")
                .map(place::field)
                .filter(number ->
                        place.lastField().isEmpty() && number.get(manifest).isInt())
                .map(number -> "{\"op\": \"test\", \"path\": %s, \"value\": %s}"
                        .formatted(pointer(number), number.get(manifest)));
        return Stream.concat(tests, Stream.of("{\"op\": \"remove\", \"path\": %s}".formatted(pointer(place))));
    }

    private static Stream<FieldPath> placesIn(String line, JsonNode manifest) {
        int repeated = line.indexOf(REPEATED);
        try {
            if (repeated > 0) {
                FieldPath item =
                        FieldPath.parse(line.substring(0, repeated) + line.substring(repeated + REPEATED.length()));
                return find(item, manifest).skip(1);
            }
            return line.endsWith(UNKNOWN)
                    ? unknownField(line.substring(0, line.length() - UNKNOWN.length()), manifest)
                    : Stream.empty();
        } catch (IllegalArgumentException _) {
            return Stream.empty();
        }
    }

    /** The API server does not quote a name with dots in it, such as that of a misplaced annotation. */
    private static Stream<FieldPath> unknownField(String text, JsonNode manifest) {
        int plainFrom = text.lastIndexOf(']') + 1;
        for (int dot = text.indexOf('.', plainFrom); dot >= 0; dot = text.indexOf('.', dot + 1)) {
            FieldPath parent = dot == 0 ? FieldPath.ROOT : FieldPath.parse(text.substring(0, dot));
            List<FieldPath> found =
                    find(parent.field(text.substring(dot + 1)), manifest).toList();
            if (!found.isEmpty()) {
                return found.stream();
            }
        }
        return Stream.empty();
    }

    /** Like {@link FieldPath#expand}, but a port that leaves out its protocol is found as a TCP port. */
    private static Stream<FieldPath> find(FieldPath path, JsonNode manifest) {
        Stream<FieldPath> found = Stream.of(FieldPath.ROOT);
        for (Step step : path.steps()) {
            found = found.flatMap(parent -> children(step, parent.get(manifest)).map(parent::child));
        }
        return found;
    }

    private static Stream<Step> children(Step step, JsonNode parent) {
        if (!(step instanceof Step.Item item)) {
            return Stream.of(step).filter(_ -> !step.from(parent).isMissingNode());
        }
        ListItemKeys names = new ListItemKeys(List.copyOf(item.fields().keySet()), Json.ABSENT, Json.ABSENT);
        JsonKey name = new JsonKey(Json.object().setAll(item.fields()));
        return IntStream.range(0, parent.size())
                .filter(i -> names.of(parent.path(i)).equals(name))
                .mapToObj(Step.Index::new);
    }

    private static int[] positions(FieldPath place) {
        return place.steps().stream()
                .mapToInt(step -> step instanceof Step.Index index ? index.position() : -1)
                .toArray();
    }

    private static String pointer(FieldPath place) {
        String pointer = place.steps().stream()
                .map(step -> step instanceof Step.Field(String name)
                        ? name.replace("~", "~0").replace("/", "~1")
                        : Integer.toString(((Step.Index) step).position()))
                .collect(Collectors.joining("/", "/", ""));
        return Json.print(Json.string(pointer));
    }
}

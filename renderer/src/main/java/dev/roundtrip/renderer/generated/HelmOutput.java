package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.compare.Pairing;
import dev.roundtrip.renderer.compare.RenderDiff;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderedObject;
import dev.roundtrip.renderer.template.CallLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The output of one Helm run. It includes the hook Secrets of other actions, because they may exist in the cluster. */
public record HelmOutput(List<RenderedObject> objects, CallLog log) {

    /** A field of the object at a position in the output. */
    record Place(int object, FieldPath path) {}

    public HelmOutput {
        objects = List.copyOf(objects);
    }

    Manifest manifest(int object) {
        return objects.get(object).manifest();
    }

    List<Integer> secrets() {
        return IntStream.range(0, objects.size())
                .filter(i -> manifest(i).key().isSecret())
                .boxed()
                .toList();
    }

    /** The strings and numbers that differ in {@code other}, each with the value that it has there. */
    Map<Place, String> differences(HelmOutput other) {
        Map<Place, String> found = new HashMap<>();
        int[] partners = Pairing.ofObjects(objects, other.objects);
        for (int i = 0; i < partners.length; i++) {
            if (partners[i] >= 0 && !manifest(i).equals(other.manifest(partners[i]))) {
                JsonNode theirs = other.manifest(partners[i]).tree();
                for (DerivedValue difference : RenderDiff.between(manifest(i), theirs, _ -> true)) {
                    JsonNode value = difference.path().get(theirs);
                    found.put(new Place(i, difference.path()), value.isContainer() ? "" : value.asString(""));
                }
            }
        }
        return found;
    }
}

package dev.roundtrip.renderer;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Replaces {@code ${var}} in rendered objects, and remembers the results for the next commit. */
final class Substitution {
    static final String MARKER = "kustomize.toolkit.fluxcd.io/substitute";

    private record Result(Manifest manifest, List<Derived> derived) {}

    private Variables variables = Variables.NONE;
    private Map<Manifest, Result> results = Map.of();

    Rendering apply(Rendering rendering, Variables given) throws RenderException {
        Map<Manifest, Result> earlier = given.equals(variables) ? results : Map.of();
        Map<Manifest, Result> current = new HashMap<>();
        Map<ObjectKey, Manifest> changed = new HashMap<>();
        List<Rendered> objects = new ArrayList<>();
        Set<Derived> derived = new HashSet<>();
        Tally tally = new Tally();
        for (Rendered object : rendering.objects()) {
            Result known = earlier.get(object.manifest());
            Result result = known == null ? substitute(object, given, rendering.secrets()) : known;
            current.put(object.manifest(), result);
            objects.add(tally.add(object.with(result.manifest())));
            derived.addAll(result.derived());
            if (!rendering.derived().isEmpty() && !result.manifest().equals(object.manifest())) {
                changed.put(object.manifest().key(), result.manifest());
            }
        }
        variables = given;
        results = current;
        derived.addAll(DerivedPlaces.rewritten(rendering.derived(), changed));
        return new Rendering(objects, rendering.notices(), rendering.secrets(), derived);
    }

    static boolean isDisabled(JsonNode object) {
        return Json.text(object, "metadata", "labels", MARKER).equals("disabled")
                || Json.text(object, "metadata", "annotations", MARKER).equals("disabled");
    }

    private static Result substitute(Rendered object, Variables variables, Set<String> secrets) throws RenderException {
        Manifest manifest = object.manifest();
        if (!manifest.mentions("${") && !manifest.mentions("$$")) {
            return new Result(manifest, List.of());
        }
        return Heap.spend(object.origin(), 8 * manifest.treeSize(), () -> expanded(object, variables, secrets));
    }

    private static Result expanded(Rendered object, Variables variables, Set<String> secrets) throws RenderException {
        JsonNode tree = object.manifest().tree();
        if (isDisabled(tree)) {
            return new Result(object.manifest(), List.of());
        }
        String subject = object.origin() + ", " + object.manifest().key();
        Replacement replacement = new Replacement(new Template(variables, subject), subject, secrets);
        Manifest manifest = ManifestFile.single(replacement.in(tree), subject);
        return new Result(
                manifest,
                replacement.secretPlaces().stream()
                        .map(place -> new Derived(manifest.key(), place.path(), place.text(), place.parts()))
                        .toList());
    }
}

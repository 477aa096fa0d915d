package dev.roundtrip.renderer.substitute;

import dev.roundtrip.renderer.compare.DerivedValues;
import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.limits.ObjectCounter;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Replaces {@code ${var}} in rendered objects, and caches the results for the next commit. */
public final class Substitution {
    public static final String MARKER = "kustomize.toolkit.fluxcd.io/substitute";

    private record Result(Manifest manifest, List<DerivedValue> derived) {}

    private Variables variables = Variables.NONE;
    private Map<Manifest, Result> results = Map.of();

    public RenderResult apply(RenderResult rendering, Variables given) throws RenderException {
        Map<Manifest, Result> earlier = given.equals(variables) ? results : Map.of();
        Map<Manifest, Result> current = new HashMap<>();
        Map<ObjectKey, Manifest> changed = new HashMap<>();
        List<RenderedObject> objects = new ArrayList<>();
        Set<DerivedValue> derived = new HashSet<>();
        ObjectCounter counter = new ObjectCounter();
        for (RenderedObject object : rendering.objects()) {
            Result known = earlier.get(object.manifest());
            Result result = known == null ? substitute(object, given, rendering.secrets()) : known;
            current.put(object.manifest(), result);
            objects.add(counter.add(object.with(result.manifest())));
            derived.addAll(result.derived());
            if (!rendering.derived().isEmpty() && !result.manifest().equals(object.manifest())) {
                changed.put(object.manifest().key(), result.manifest());
            }
        }
        variables = given;
        results = current;
        derived.addAll(DerivedValues.rewritten(rendering.derived(), changed));
        return new RenderResult(objects, rendering.notices(), rendering.secrets(), derived);
    }

    public static boolean isDisabled(JsonNode object) {
        return Json.text(object, "metadata", "labels", MARKER).equals("disabled")
                || Json.text(object, "metadata", "annotations", MARKER).equals("disabled");
    }

    private static Result substitute(RenderedObject object, Variables variables, Set<String> secrets)
            throws RenderException {
        Manifest manifest = object.manifest();
        if (!manifest.mentions("${") && !manifest.mentions("$$")) {
            return new Result(manifest, List.of());
        }
        return MemoryBudget.borrow(
                object.origin(), 8 * manifest.treeSize(), () -> expanded(object, variables, secrets));
    }

    private static Result expanded(RenderedObject object, Variables variables, Set<String> secrets)
            throws RenderException {
        JsonNode tree = object.manifest().tree();
        if (isDisabled(tree)) {
            return new Result(object.manifest(), List.of());
        }
        String subject = object.origin() + ", " + object.manifest().key();
        VariableReplacer replacement = new VariableReplacer(new Envsubst(variables, subject, false), subject, secrets);
        Manifest manifest = ManifestFile.single(replacement.in(tree), subject);
        return new Result(
                manifest,
                replacement.secretPlaces().stream()
                        .map(place -> place.rewritten(manifest.key(), place.text()))
                        .toList());
    }
}

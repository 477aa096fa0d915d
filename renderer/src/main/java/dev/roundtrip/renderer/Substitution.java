package dev.roundtrip.renderer;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Replaces {@code ${var}} as Flux does: in each object's YAML text, which is then read again. So
 * {@code replicas: ${count}} becomes a number.
 */
final class Substitution {
    private static final String MARKER = "kustomize.toolkit.fluxcd.io/substitute";
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private record Result(Manifest manifest, Set<String> unset) {}

    private Map<String, String> variables = Map.of();
    private Map<Manifest, Result> results = Map.of();

    Rendering apply(Rendering rendering, Map<String, String> given) throws RenderException {
        Map<String, String> cleaned = clean(given);
        Map<Manifest, Result> earlier = cleaned.equals(variables) ? results : Map.of();
        Map<Manifest, Result> current = new HashMap<>();
        List<Rendered> objects = new ArrayList<>();
        Map<String, String> unset = new TreeMap<>();
        Tally tally = new Tally();
        for (Rendered object : rendering.objects()) {
            Result known = earlier.get(object.manifest());
            Result result = known == null ? substitute(object, cleaned) : known;
            current.put(object.manifest(), result);
            objects.add(tally.add(object.with(result.manifest())));
            result.unset().stream()
                    .filter(name -> rendering.secrets().stream().noneMatch(secret -> secret.contains("${" + name)))
                    .forEach(name -> unset.putIfAbsent(name, object.origin()));
        }
        variables = cleaned;
        results = current;
        List<String> notices = new ArrayList<>(rendering.notices());
        unset.forEach((name, origin) ->
                notices.add("%s: the variable %s is not set, so it is empty. To keep it as text, write $$ for $"
                        .formatted(origin, name)));
        return new Rendering(objects, notices, rendering.secrets());
    }

    private static Map<String, String> clean(Map<String, String> given) throws RenderException {
        Map<String, String> cleaned = new HashMap<>();
        for (Map.Entry<String, String> variable : given.entrySet()) {
            if (!NAME.matcher(variable.getKey()).matches()) {
                throw new RenderException(
                        "spec.kustomize: %s cannot name a variable. Use letters, digits and _, and no digit first"
                                .formatted(Json.print(Json.string(variable.getKey()))));
            }
            cleaned.put(variable.getKey(), variable.getValue().replace("\n", ""));
        }
        return cleaned;
    }

    private static Result substitute(Rendered object, Map<String, String> variables) throws RenderException {
        Manifest manifest = object.manifest();
        if (new String(manifest.json(), StandardCharsets.ISO_8859_1).indexOf('$') < 0) {
            return new Result(manifest, Set.of());
        }
        return Heap.spend(object.origin(), 8 * manifest.treeSize(), () -> expanded(object, variables));
    }

    private static Result expanded(Rendered object, Map<String, String> variables) throws RenderException {
        Manifest manifest = object.manifest();
        JsonNode tree = manifest.tree();
        if (Json.text(tree, "metadata", "labels", MARKER).equals("disabled")
                || Json.text(tree, "metadata", "annotations", MARKER).equals("disabled")) {
            return new Result(manifest, Set.of());
        }
        String subject = object.origin() + ", " + manifest.key();
        Template template =
                new Template(new String(YamlWriter.write(tree), StandardCharsets.UTF_8), variables, subject);
        byte[] yaml = template.expand().getBytes(StandardCharsets.UTF_8);
        try {
            // A notice names a variable, which in a Secret may be a piece of a password that only looks like one.
            Set<String> unset = manifest.key().isSecret() ? Set.of() : template.unset();
            return new Result(
                    Heap.parsing(subject, yaml, () -> ManifestFile.single(YamlReader.read(subject, yaml), subject)),
                    unset);
        } catch (YamlException e) {
            throw new RenderException(
                    "%s: after variables are replaced, %s. A variable's value can bring its own quotes"
                            .formatted(subject, e.problem()));
        }
    }
}

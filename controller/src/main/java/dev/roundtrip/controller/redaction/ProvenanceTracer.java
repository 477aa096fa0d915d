package dev.roundtrip.controller.redaction;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.writeback.origin.ObjectOrigin;
import dev.roundtrip.writeback.origin.Provenance;
import dev.roundtrip.writeback.origin.ValueLine;
import dev.roundtrip.writeback.secret.Rarity;
import dev.roundtrip.writeback.secret.SecretDigests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Computes the {@link Provenance} of one GitSync's renders. Not thread-safe. */
public final class ProvenanceTracer {
    /**
     * @param objects the manifests to apply
     * @param given the {@link SpecValues} of the render's request
     * @param filesOnly whether the spec adds nothing to the files, and Kustomize may not fetch remote bases
     */
    public record Render(
            Tree tree,
            RenderResult rendering,
            boolean chart,
            Supplier<Map<ObjectKey, Manifest>> objects,
            Set<String> given,
            boolean filesOnly) {}

    /** An object's current and pending manifests, and its live content. They may be older than the render. */
    public record Versions(List<Manifest> declared, List<Manifest> live) {
        static final Versions NOTHING = new Versions(List.of(), List.of());
    }

    private record Traced(Manifest manifest, Set<DerivedValue> derived, ObjectOrigin origin) {
        boolean isFor(Manifest other, Set<DerivedValue> otherDerived) {
            return manifest.equals(other) && derived.equals(otherDerived);
        }
    }

    private final SourceLiterals files = new SourceLiterals();
    private Map<ObjectKey, Traced> last = Map.of();
    private String repository = "";

    /** Wraps the tree to render from, in order to learn which files the render reads. */
    public Tree trackReads(String url, Tree tree) {
        if (!url.equals(repository)) {
            repository = url;
            files.repositoryChanged();
            last = Map.of();
        }
        return files.trackReads(tree);
    }

    /** Returns the values to mask everywhere. A single derived word is left out, and masked only in its place. */
    public static Set<String> secretsOf(RenderResult rendering) {
        Set<String> secrets = new HashSet<>(rendering.secrets());
        rendering.derived().stream()
                .flatMap(value -> value.parts().stream())
                .filter(part -> Rarity.of(part).isAtLeast(Rarity.DISTINCT))
                .forEach(secrets::add);
        return secrets;
    }

    /** Keeps what {@code before} says about older values, for as long as an object still holds them. */
    public Provenance trace(
            Render render, Provenance before, Supplier<Map<ObjectKey, Versions>> versions, SecretDigests digests)
            throws IOException {
        RenderResult rendering = render.rendering();
        boolean plain = render.filesOnly()
                && !render.chart()
                && rendering.derived().isEmpty()
                && !SourceLiterals.hasSubmodules(render.tree());
        if (plain
                && before.traced()
                && before.objects().isEmpty()
                && before.names().isEmpty()) {
            last = Map.of();
            return Provenance.PLAIN.withInherited(before.inherited());
        }
        files.scan(render.tree());
        Map<ObjectKey, Manifest> objects = render.objects().get();
        Map<ObjectKey, Versions> held = versions.get();
        Map<ObjectKey, Set<DerivedValue>> flows = SecretFlows.byObject(rendering.derived(), objects.keySet());
        Set<String> given = linesOf(render.given());
        // A second render shows where a chart puts its secrets. SOPS decrypts in place, so look for its values.
        Set<String> decrypted = render.chart() ? Set.of() : linesOf(rendering.secrets());
        Map<ObjectKey, Traced> traced = new HashMap<>();
        Map<ObjectKey, ObjectOrigin> origins = new HashMap<>();
        held.keySet().forEach(key -> origins.put(key, before.of(key)));
        objects.forEach((key, manifest) -> {
            Set<DerivedValue> derived = flows.getOrDefault(key, Set.of());
            Traced known = last.get(key);
            if (known == null || !known.isFor(manifest, derived)) {
                ObjectOrigin origin = plain ? ObjectOrigin.LITERAL : originOf(manifest, derived, given, decrypted);
                known = new Traced(manifest, derived, origin);
            }
            traced.put(key, known);
            origins.put(key, extendedToOlder(known, before.of(key), held.getOrDefault(key, Versions.NOTHING)));
        });
        last = traced;
        Map<String, String> names = names(before, held.keySet(), objects.keySet(), flows, digests);
        origins.values().removeIf(ObjectOrigin.LITERAL::equals);
        return new Provenance(true, origins, names, before.inherited());
    }

    private static Set<String> linesOf(Set<String> values) {
        Set<String> lines = new HashSet<>();
        values.forEach(value -> ValueLine.eachOf(value, lines::add));
        return lines;
    }

    /** A line that also occurs in the spec or a secret counts as literal only if a file has it under the same key. */
    private ObjectOrigin originOf(
            Manifest manifest, Set<DerivedValue> derived, Set<String> given, Set<String> decrypted) {
        ObjectNode tree = manifest.tree();
        List<ValueLine> lines = linesOf(manifest.key(), tree);
        Map<String, Set<String>> parts = SecretFlows.parts(manifest, tree, lines, derived);
        Set<String> literal = new HashSet<>();
        Set<String> external = new HashSet<>();
        for (ValueLine line : lines) {
            String name = line.place().name();
            Predicate<String> ambiguous = text -> given.contains(text) || decrypted.contains(text);
            // A line that is masked in its own place anyway does not make the same text secret elsewhere.
            boolean inFiles = files.contain(line.text())
                    ? !ambiguous.test(line.text())
                            || line.place().isKey()
                            || files.containUnder(name, line.text())
                            || parts.getOrDefault(name, Set.of()).contains(line.text())
                    : !ambiguous.test(line.text()) && setsLiteralValue(line.text(), ambiguous);
            (inFiles ? literal : external).add(line.text());
            if (!inFiles
                    && decrypted.contains(line.text())
                    && !line.place().isKey()
                    && line.place().isFreeForm()) {
                parts.computeIfAbsent(name, _ -> new HashSet<>()).add(line.text());
            }
        }
        return origin(literal, external, parts);
    }

    /** Whether a template has put a literal value into a line such as {@code password: value}. */
    private boolean setsLiteralValue(String line, Predicate<String> ambiguous) {
        String setting = ValueLine.setting(line);
        if (setting.isEmpty()) {
            return false;
        }
        String value = FileLiterals.unquoted(line.substring(setting.length()).strip());
        return files.contain(value) && !ambiguous.test(value) && files.contain(FileLiterals.nameOf(setting));
    }

    /** Extends the origin of a new manifest to the older manifests that the object still has. */
    private static ObjectOrigin extendedToOlder(Traced now, ObjectOrigin old, Versions held) {
        ObjectOrigin origin = now.origin();
        List<Manifest> older = held.declared().stream()
                .filter(manifest -> !manifest.equals(now.manifest()))
                .toList();
        if ((older.isEmpty() && (old.parts().isEmpty() || old.parts().equals(origin.parts())))
                || (old.equals(ObjectOrigin.LITERAL) && origin.equals(ObjectOrigin.LITERAL))) {
            return origin;
        }
        Set<String> literal = new HashSet<>();
        Set<String> external = new HashSet<>();
        List<ValueLine> current = linesOf(now.manifest());
        current.forEach(line -> (origin.isLiteral(line.text()) ? literal : external).add(line.text()));
        for (Manifest manifest : older) {
            linesOf(manifest).stream()
                    .map(ValueLine::text)
                    .filter(text -> !literal.contains(text))
                    .forEach(text -> (old.isLiteral(text) ? literal : external).add(text));
        }
        return origin(literal, external, partsStillPresent(origin, old, current, older, held.live()));
    }

    private static Map<String, Set<String>> partsStillPresent(
            ObjectOrigin origin, ObjectOrigin old, List<ValueLine> current, List<Manifest> older, List<Manifest> live) {
        Map<String, Set<String>> parts = new HashMap<>();
        origin.parts().forEach((name, texts) -> parts.put(name, new HashSet<>(texts)));
        List<ValueLine> held = new ArrayList<>();
        Stream.concat(older.stream(), live.stream()).forEach(manifest -> held.addAll(linesOf(manifest)));
        old.parts().forEach((name, texts) -> {
            for (String part : texts) {
                Predicate<ValueLine> holds =
                        line -> line.place().name().equals(name) && line.text().contains(part);
                boolean nowLiteral = current.stream().filter(holds).anyMatch(line -> origin.isLiteral(line.text()));
                if (!nowLiteral && held.stream().anyMatch(holds)) {
                    parts.computeIfAbsent(name, _ -> new HashSet<>()).add(part);
                }
            }
        });
        return parts;
    }

    private static ObjectOrigin origin(Set<String> literal, Set<String> external, Map<String, Set<String>> parts) {
        literal.removeAll(external);
        boolean listsLiterals = literal.size() < external.size();
        return new ObjectOrigin(
                listsLiterals,
                (listsLiterals ? literal : external)
                        .stream().map(ValueLine::hash).collect(Collectors.toSet()),
                parts);
    }

    /** A name keeps its masked form, so that a command can find it on the state branch without the digest key. */
    private static Map<String, String> names(
            Provenance before,
            Set<ObjectKey> held,
            Set<ObjectKey> declared,
            Map<ObjectKey, Set<DerivedValue>> flows,
            SecretDigests digests) {
        Map<String, String> names = new HashMap<>();
        for (ObjectKey key : before.names().isEmpty() ? Set.<ObjectKey>of() : held) {
            for (String name : List.of(key.name(), key.namespace())) {
                if (before.names().containsKey(name)) {
                    names.put(name, before.names().get(name));
                }
            }
        }
        for (ObjectKey key : declared) {
            SecretFlows.names(key, flows.getOrDefault(key, Set.of()))
                    .forEach((name, parts) ->
                            names.put(name, before.names().getOrDefault(name, digests.maskName(name, parts))));
        }
        return names;
    }

    private static List<ValueLine> linesOf(Manifest manifest) {
        return linesOf(manifest.key(), manifest.tree());
    }

    /** Clears a Secret's values in {@code tree}, because they are masked whatever their origin. */
    private static List<ValueLine> linesOf(ObjectKey key, ObjectNode tree) {
        if (key.isSecret() && tree.path("data") instanceof ObjectNode data) {
            data.properties().forEach(entry -> entry.setValue(data.nullNode()));
        }
        List<ValueLine> lines = new ArrayList<>();
        ValueLine.eachIn(tree, lines::add);
        return lines;
    }
}

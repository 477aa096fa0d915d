package dev.roundtrip.e2e.stories.differential;

import dev.roundtrip.e2e.controlplane.Api;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One object, its series of manifests, and what a first deploy of the latest would make. */
final class GeneratedObject {
    /** Fields that differ between any two objects, and the bookkeeping of the server, its controllers and deployers. */
    private static final List<FieldPath> INCIDENTAL = Stream.of(
                    ".status",
                    ".metadata.name",
                    ".metadata.uid",
                    ".metadata.resourceVersion",
                    ".metadata.generation",
                    ".metadata.creationTimestamp",
                    ".metadata.managedFields",
                    ".metadata.annotations[\"roundtrip.dev/sync\"]",
                    ".metadata.annotations[\"kubectl.kubernetes.io/last-applied-configuration\"]",
                    ".metadata.annotations[\"deployment.kubernetes.io/revision\"]",
                    ".metadata.annotations[\"deprecated.daemonset.template.generation\"]",
                    ".metadata.annotations[\"autoscaling.alpha.kubernetes.io/conditions\"]",
                    ".metadata.annotations[\"autoscaling.alpha.kubernetes.io/current-metrics\"]")
            .map(FieldPath::parse)
            .toList();

    private static final List<FieldPath> ALLOCATED = Stream.of(
                    ".spec.clusterIP", ".spec.clusterIPs", ".spec.healthCheckNodePort", ".spec.ports[*].nodePort")
            .map(FieldPath::parse)
            .toList();

    final ManifestGenerator shape;
    final String name;

    private final Api api;
    private final String namespace;
    private final List<String> steps = new ArrayList<>();
    private int[] picks = {};
    private ObjectNode manifest = Json.object();
    private JsonNode noted = Json.ABSENT;
    private JsonNode first = Json.ABSENT;
    private JsonNode before = Json.ABSENT;

    GeneratedObject(ManifestGenerator shape, int number, Api api, String namespace) {
        this.shape = shape;
        this.name = shape.name().toLowerCase(Locale.ROOT) + "-" + number;
        this.api = api;
        this.namespace = namespace;
    }

    ObjectNode manifest() {
        return manifest;
    }

    /** Moves on to another manifest that the server would create, as a dry run under another name shows. */
    void vary(Random random) {
        for (int tries = 1; ; tries++) {
            int[] next = shape.vary(picks, random);
            ObjectNode twin = shape.manifest(name + "-first", next);
            try {
                first = api.create(collection(twin) + "?dryRun=All&fieldValidation=Strict", twin);
                picks = next;
                manifest = shape.manifest(name, next);
                return;
            } catch (IllegalStateException invalid) {
                if (tries == 100) {
                    throw invalid;
                }
            }
        }
    }

    /** Applies the manifest on the server as somebody else, where the server takes it that way and nothing changes. */
    void share(String manager) {
        try {
            JsonNode live = api.get(path());
            JsonNode outcome = api.apply(path(), manager + "&dryRun=All", manifest);
            if (meaning(outcome).equals(meaning(live.isMissingNode() ? first : live))) {
                api.apply(path(), manager, manifest);
                note("applied by " + manager);
            }
        } catch (IllegalStateException _) {
            // Server-side apply refuses some of what Roundtrip deploys.
        }
    }

    void note(String step) {
        List<String> changes = new ArrayList<>();
        compare("", noted, manifest, changes);
        steps.add(step + " " + (noted.isMissingNode() ? manifest : changes));
        noted = manifest;
    }

    void aboutToDeploy() {
        before = api.get(path());
        note("deployed");
    }

    /** Describes how the object differs from a first deploy, or whether it was re-created or changed more than once. */
    Optional<String> fault() {
        JsonNode live = api.get(path());
        List<String> faults = new ArrayList<>();
        compare("", meaning(first), meaning(live), faults);
        if (!before.isMissingNode()) {
            if (!Values.at(live, ".metadata.uid").equals(Values.at(before, ".metadata.uid"))) {
                faults.add("it was created again");
            }
            // A NetworkPolicy's generation also counts each write that holds an empty list.
            if (!shape.name().equals("NetworkPolicy")
                    && live.at("/metadata/generation").asInt(0)
                            > before.at("/metadata/generation").asInt(0) + 1) {
                faults.add("one commit changed it more than once");
            }
            String address = Values.at(before, ".spec.clusterIP");
            if (!address.isEmpty() && !Set.of("", address).contains(Values.at(live, ".spec.clusterIP"))) {
                faults.add("it lost its cluster IP");
            }
        }
        return faults.isEmpty() ? Optional.empty() : Optional.of(name + ": " + faults + history());
    }

    boolean exists() {
        return !api.get(path()).isMissingNode();
    }

    /** How the object has changed since {@link #aboutToDeploy}. */
    List<String> changes() {
        List<String> changes = new ArrayList<>();
        compare("", meaning(before), meaning(api.get(path())), changes);
        return changes;
    }

    String history() {
        return steps.stream().collect(Collectors.joining("\n  ", "\n  ", ""));
    }

    private static JsonNode meaning(JsonNode object) {
        if (!(object.deepCopy() instanceof ObjectNode copy)) {
            return object;
        }
        INCIDENTAL.forEach(path -> path.remove(copy));
        if (copy.at("/metadata/annotations").isEmpty()) {
            copy.withObjectProperty("metadata").remove("annotations");
        }
        if (!Values.at(copy, ".spec.clusterIP").equals("None")) {
            ALLOCATED.forEach(paths -> paths.expand(copy).forEach(path -> path.set(copy, Json.string("allocated"))));
        }
        return copy;
    }

    private static void compare(String path, JsonNode wanted, JsonNode found, List<String> faults) {
        if (wanted.isObject() && found.isObject()) {
            Set<String> names = new TreeSet<>(wanted.propertyNames());
            names.addAll(found.propertyNames());
            names.forEach(field -> compare(path + "." + field, wanted.path(field), found.path(field), faults));
        } else if (wanted.isArray() && found.isArray() && wanted.size() == found.size()) {
            for (int i = 0; i < wanted.size(); i++) {
                compare(path + "[" + i + "]", wanted.path(i), found.path(i), faults);
            }
        } else if (!Json.same(wanted, found)) {
            faults.add("%s is <%s>, not <%s>".formatted(path, found, wanted));
        }
    }

    private String collection(JsonNode object) {
        return new Kind(Json.text(object, "apiVersion"), Json.text(object, "kind"), shape.plural(), true)
                .collection(namespace);
    }

    private String path() {
        return collection(manifest) + "/" + name;
    }
}

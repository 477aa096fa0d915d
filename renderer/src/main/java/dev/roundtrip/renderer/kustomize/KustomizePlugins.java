package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.kustomize.FileReferences.Role;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks the generators, transformers and validators of one kustomization. Their configuration can come from another
 * kustomization, with any patches applied. So Kustomize first builds it as plain objects, and runs it only after the
 * check.
 */
record KustomizePlugins(BuildStaging staging, BuildStaging.Location location) {
    static final List<String> FIELDS = List.of("generators", "transformers", "validators");

    /** Builds plugin configurations in their original order, including those that are marked as local config. */
    private static final JsonNode COLLECTOR = Json.parse("""
            {"sortOptions": {"order": "fifo"},
             "patches": [{"target": {"annotationSelector": "config.kubernetes.io/local-config"},
                          "patch": "- {op: remove, path: /metadata/annotations/config.kubernetes.io~1local-config}"}]}
            """);

    void gather(ObjectNode kustomization) throws IOException, RenderException {
        for (String field : FIELDS) {
            for (String name : FileReferences.namesOf(kustomization, field)) {
                if (kustomization.path(name) instanceof ArrayNode entries && !entries.isEmpty()) {
                    ArrayNode checked = kustomization.putArray(name);
                    for (JsonNode settings : collect(field, entries)) {
                        checked.add(check(field, settings));
                    }
                }
            }
        }
    }

    private List<JsonNode> collect(String field, ArrayNode entries) throws IOException, RenderException {
        if (!entries.valueStream().allMatch(JsonNode::isString)) {
            throw new RenderException("%s: each entry of %s is a path, or YAML as text. Put | before it"
                    .formatted(location.label(), field));
        }
        BuildStaging.Location collecting = staging.freshLocation(location.label(), location.folder());
        ObjectNode collector = (ObjectNode) COLLECTOR.deepCopy();
        ArrayNode resources = collector.putArray("resources");
        // Kustomize runs those that are written inline first.
        for (String entry : entries.valueStream()
                .map(JsonNode::stringValue)
                .sorted(Comparator.comparing(entry -> !BuildStaging.isText(entry)))
                .toList()) {
            resources.add(
                    BuildStaging.isText(entry)
                            ? staging.attach(
                                    collecting, location.label() + ", " + field, entry.getBytes(StandardCharsets.UTF_8))
                            : staging.refer(collecting, field, Role.RESOURCE, entry));
        }
        staging.write(collecting, collector);
        return ManifestFile.values("the output of " + collecting.label(), staging.run(collecting));
    }

    private String check(String field, JsonNode settings) throws IOException, RenderException {
        String kind = Json.text(settings, "kind");
        if (!(settings instanceof ObjectNode object)
                || !Json.text(settings, "apiVersion").equals("builtin")
                || kind.equals("HelmChartInflationGenerator")) {
            throw new RenderException(
                    "%s: %s in %s would run another program, which is not supported. Commit its output"
                            .formatted(location.label(), kind, field));
        }
        FileReferences.IN_PLUGIN.rewrite(
                object, (name, role, reference) -> staging.refer(location, kind + "'s " + name, role, reference));
        return staging.attach(location, location.label() + ", " + field, YamlWriter.write(object));
    }
}

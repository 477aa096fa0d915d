package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.kustomize.FileReferences.Role;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlReader;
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
 * Checks the generators, transformers and validators of one kustomization. Their settings can come out of another
 * kustomization, patched at will, so Kustomize first builds them as mere objects, and then runs the checked result.
 */
final class KustomizePlugins {
    static final List<String> FIELDS = List.of("generators", "transformers", "validators");

    /** Keeps the order, and the settings that are marked as not for the cluster. */
    private static final JsonNode COLLECTOR = Json.parse("""
            {"sortOptions": {"order": "fifo"},
             "patches": [{"target": {"annotationSelector": "config.kubernetes.io/local-config"},
                          "patch": "- {op: remove, path: /metadata/annotations/config.kubernetes.io~1local-config}"}]}
            """);

    private final BuildStaging staging;
    private final BuildStaging.Location site;

    KustomizePlugins(BuildStaging staging, BuildStaging.Location site) {
        this.staging = staging;
        this.site = site;
    }

    void gather(ObjectNode kustomization) throws IOException, RenderException {
        for (String field : FIELDS) {
            for (String spelling : FileReferences.namesOf(kustomization, field)) {
                if (kustomization.path(spelling) instanceof ArrayNode entries && !entries.isEmpty()) {
                    ArrayNode checked = kustomization.putArray(spelling);
                    for (JsonNode settings : collect(field, entries)) {
                        checked.add(check(field, settings));
                    }
                }
            }
        }
    }

    private List<JsonNode> collect(String field, ArrayNode entries) throws IOException, RenderException {
        if (!entries.valueStream().allMatch(JsonNode::isString)) {
            throw new RenderException(
                    "%s: each entry of %s is a path, or YAML as text. Put | before it".formatted(site.label(), field));
        }
        BuildStaging.Location collecting = staging.freshSite(site.label(), site.folder());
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
                                    collecting, site.label() + ", " + field, entry.getBytes(StandardCharsets.UTF_8))
                            : staging.refer(collecting, field, Role.RESOURCE, entry));
        }
        staging.write(collecting, collector);
        return ManifestFile.documents("the output of " + collecting.label(), staging.run(collecting)).stream()
                .map(YamlReader.Document::value)
                .toList();
    }

    private String check(String field, JsonNode settings) throws IOException, RenderException {
        String kind = Json.text(settings, "kind");
        if (!(settings instanceof ObjectNode object)
                || !Json.text(settings, "apiVersion").equals("builtin")
                || kind.equals("HelmChartInflationGenerator")) {
            throw new RenderException(
                    "%s: %s in %s would run another program, which is not supported. Commit its output"
                            .formatted(site.label(), kind, field));
        }
        FileReferences.IN_PLUGIN.rewrite(
                object, (name, role, reference) -> staging.refer(site, kind + "'s " + name, role, reference));
        return staging.attach(site, site.label() + ", " + field, YamlWriter.write(object));
    }
}
